#include "ui/files/raw_bytes_dialog.h"

#include "engine/convert/conversion.h"
#include "engine/platform/text.h"
#include "engine/queries/raw_preview.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpressionValidator>

#include <fmt/ranges.h>

namespace loupe {

RawBytesDialog::RawBytesDialog(Session& session, QString path, QWidget* parent)
    : QDialog(parent), m_session(&session), m_path(std::move(path)), m_type(new QComboBox),
      m_shape(new QLineEdit("-1")), m_offset(new QLineEdit("0")), m_byteOrder(new QComboBox), m_verdict(plainLabel()) {
    setWindowTitle(tr("Open as Raw Bytes"));
    setAttribute(Qt::WA_DeleteOnClose);
    for (const std::string_view name : castTypeNames())
        m_type->addItem(wording::plain(name));
    m_type->setCurrentText("float32");
    m_type->setObjectName("rawType");
    m_type->setToolTip(tr("The type of each value in the file"));
    m_shape->setObjectName("rawShape");
    m_shape->setToolTip(tr("Lengths such as 4096, -1. One may be -1, for as many as the bytes hold."));
    m_offset->setObjectName("rawOffset");
    m_offset->setToolTip(tr("How many bytes, such as those of a header, come before the first value"));
    m_offset->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,18}"), this));
    m_byteOrder->setObjectName("rawByteOrder");
    m_byteOrder->setToolTip(tr("Nearly all of today's machines write little-endian values"));
    m_byteOrder->addItem(tr("Little-endian"), "little");
    m_byteOrder->addItem(tr("Big-endian"), "big");
    m_verdict->setObjectName("rawVerdict");
    m_verdict->setWordWrap(true);
    m_verdict->setAlignment(Qt::AlignTop);
    m_verdict->setMinimumSize(56 * fontMetrics().averageCharWidth(), 3 * fontMetrics().lineSpacing());

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    m_open = buttons->button(QDialogButtonBox::Open);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* form = new QFormLayout(this);
    form->addRow(tr("File"), plainLabel(wording::fileTitle(m_path)));
    form->addRow(tr("&Type"), m_type);
    form->addRow(tr("&Shape"), m_shape);
    form->addRow(tr("O&ffset in bytes"), m_offset);
    form->addRow(tr("&Byte order"), m_byteOrder);
    form->addRow(m_verdict);
    form->addRow(buttons);
    for (const QComboBox* list : {m_type, m_byteOrder})
        connect(list, &QComboBox::currentIndexChanged, this, &RawBytesDialog::check);
    for (const QLineEdit* field : {m_shape, m_offset})
        connect(field, &QLineEdit::textChanged, this, &RawBytesDialog::check);
    check();
}

void RawBytesDialog::check() {
    const auto say = [this](const QString& text, bool fits) {
        m_verdict->setText(text);
        setStyled(m_verdict, "fault", !fits);
        m_open->setEnabled(fits);
    };
    const auto done = [this, say](const RawPreview& preview) {
        m_resolved = preview.shape;
        QStringList values;
        for (const Element& value : preview.firstValues)
            values << wording::rounded(value);
        say(tr("Shape: %1\nFirst values: %2").arg(wording::shape(preview.shape), values.join(", ")), true);
    };
    m_open->setEnabled(false);
    m_checking = m_session->ask(
        RawPreviewQuery{m_path.toStdString(), m_type->currentText().toStdString(), m_shape->text().toStdString(),
                        m_offset->text().toLongLong(), m_byteOrder->currentData() == "big"},
        {done,
         [say](const Error& error) { say(tr("That does not fit: %1.").arg(wording::plain(error.what())), false); }});
}

std::string RawBytesDialog::expression() const {
    return fmt::format(R"(loupe.load_raw({}, "{}", [{}], offset={}, byte_order="{}"))",
                       jsonString(m_path.toStdString()), m_type->currentText().toStdString(),
                       fmt::join(m_resolved, ", "), m_offset->text().toLongLong(),
                       m_byteOrder->currentData().toString().toStdString());
}

} // namespace loupe
