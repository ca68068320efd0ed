#include "ui/window/index_dialog.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>

namespace loupe {

IndexDialog::IndexDialog(const Shape& shape, const std::optional<Index>& present, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Go to Index"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* field = new QLineEdit;
    field->setObjectName("index");
    describe(field, tr("Index"), tr("A position on each axis. A negative one counts from the end."));
    QLabel* problem = plainLabel();
    problem->setObjectName("indexProblem");
    setStyled(problem, "fault");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{plainLabel(tr("An index in %1:").arg(wording::shape(shape))),
                                                         field, problem, buttons})
        layout->addWidget(part);
    setMinimumWidth(48 * fontMetrics().averageCharWidth());

    connect(field, &QLineEdit::textChanged, this, [=, this](const QString& text) {
        problem->setText(read(text, shape));
        buttons->button(QDialogButtonBox::Ok)->setEnabled(problem->text().isEmpty());
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    field->setText(wording::index(present.value_or(Index(shape.size()))));
    field->selectAll();
}

/// Axes that are left out get 0.
QString IndexDialog::read(QString text, const Shape& shape) {
    static const QRegularExpression separators(R"([\s,\[\]()]+)");
    const QStringList words = text.replace(QChar(u'−'), '-').split(separators, Qt::SkipEmptyParts);
    if (words.size() > std::ssize(shape))
        return wording::plural(std::ssize(shape), tr("It has only 1 axis."), tr("It has only %1 axes."));
    m_index = Index(shape.size());
    for (int axis = 0; axis < words.size(); ++axis) {
        bool isNumber = false;
        const std::int64_t position = words[axis].toLongLong(&isNumber);
        if (!isNumber || position >= shape[axis] || position < -shape[axis])
            return tr("Axis %1 goes from 0 to %2.").arg(axis).arg(shape[axis] - 1);
        m_index[axis] = position < 0 ? position + shape[axis] : position;
    }
    return {};
}

} // namespace loupe
