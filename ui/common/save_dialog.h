#pragma once

#include <QFileDialog>

namespace loupe {

/// Opens a dialog that deletes itself. It proposes a file named after `name`, with the extension of the chosen filter.
QFileDialog* openSaveDialog(QWidget* parent, const QString& title, const QStringList& filters, const QString& name);

} // namespace loupe
