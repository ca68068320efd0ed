#include "ui/common/file_dialogs.h"

#include <QRegularExpression>

namespace loupe {

QFileDialog* makeOpenDialog(QWidget* parent, const QString& title, const QString& folder) {
    auto* dialog = new QFileDialog(parent, title, folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    return dialog;
}

QFileDialog* openSaveDialog(QWidget* parent, const QString& title, const QStringList& filters, const QString& name,
                            const QString& folder) {
    static const QRegularExpression unsafe(R"([^\w]+)", QRegularExpression::UseUnicodePropertiesOption);
    auto* dialog = new QFileDialog(parent, title, folder);
    const auto useSuffixOf = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section('.', -1).chopped(1));
    };
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    useSuffixOf(filters.first());
    dialog->selectFile(name.left(100).replace(unsafe, "_"));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, useSuffixOf);
    dialog->open();
    return dialog;
}

} // namespace loupe
