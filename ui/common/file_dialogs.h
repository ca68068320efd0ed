#pragma once

#include <QFileDialog>

namespace loupe {

/// A dialog for one existing file. It deletes itself, and is the caller's to open.
QFileDialog* makeOpenDialog(QWidget* parent, const QString& title, const QString& folder = {});

/// Opens a dialog that deletes itself. It proposes a file named after `name`, with the extension of the chosen filter.
QFileDialog* openSaveDialog(QWidget* parent, const QString& title, const QStringList& filters, const QString& name,
                            const QString& folder = {});

} // namespace loupe
