#include "ui/files/save_as_dialog.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace loupe {

SaveAsDialog::SaveAsDialog(const QString& fileTitle, const QString& tensor, QWidget* parent)
    : QDialog(parent), m_tensors(new QLineEdit(tensor)), m_slice(new QLineEdit), m_type(new QComboBox) {
    setWindowTitle(tr("Save As"));
    setAttribute(Qt::WA_DeleteOnClose);
    m_tensors->setObjectName("savedTensors");
    m_tensors->setPlaceholderText(tr("All, or a name, or a pattern such as *.weight"));
    m_tensors->setClearButtonEnabled(true);
    m_tensors->setMinimumWidth(48 * fontMetrics().averageCharWidth());
    m_slice->setObjectName("savedSlice");
    m_slice->setPlaceholderText(tr("The whole of each, or a slice such as 0, :100, ::2"));
    m_type->setObjectName("savedType");
    m_tensors->setToolTip(tr("Which tensors to save. In a pattern, * stands for any text."));
    m_slice->setToolTip(tr("The part of each tensor to save, as between brackets in Python"));
    m_type->setToolTip(tr("The type that the values are cast to"));
    m_type->addItem(tr("As it is"));
    for (const std::string_view name : castTypeNames())
        m_type->addItem(wording::plain(name));

    QLabel* promise = faintLabel(tr("You will be told of anything that the chosen format cannot hold."));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(tr("Choose the File…"));
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* form = new QFormLayout(this);
    form->addRow(tr("From"), plainLabel(fileTitle));
    form->addRow(tr("&Tensors"), m_tensors);
    form->addRow(tr("&Slice"), m_slice);
    form->addRow(tr("T&ype"), m_type);
    form->addRow(promise);
    form->addRow(buttons);
}

Conversion SaveAsDialog::conversion() const {
    Conversion chosen{.slice = m_slice->text().toStdString()};
    if (!m_tensors->text().isEmpty())
        chosen.patterns = {m_tensors->text().toStdString()};
    if (m_type->currentIndex() > 0)
        chosen.dtype = m_type->currentText().toStdString();
    return chosen;
}

} // namespace loupe
