#include "ui/window/main_window.h"

#include "ui/common/file_dialogs.h"
#include "ui/common/wording.h"

namespace loupe {

void MainWindow::chooseFiles(bool folder) {
    auto* dialog = new QFileDialog(this, folder ? tr("Open Model Folder") : tr("Open"),
                                   QFileInfo(m_preferences.recentFiles.value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    dialog->setOption(QFileDialog::ShowDirsOnly, folder);
    dialog->setOption(QFileDialog::DontResolveSymlinks); // In the Hugging Face cache, only the links have names.
    if (!folder) {
        QStringList patterns;
        for (const std::string_view extension : Session::knownExtensions())
            patterns << "*." + wording::plain(extension);
        dialog->setNameFilters(
            {tr("Tensor files, workspaces and lessons (%1 *.loupe *.lesson)").arg(patterns.join(' ')),
             tr("All files (*)")});
    }
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& paths) {
        for (const QString& path : paths)
            open(path);
    });
    dialog->open();
}

void MainWindow::chooseScript(bool stepwise) {
    QFileDialog* dialog = makeOpenDialog(this, stepwise ? tr("Step Through a Script") : tr("Run a Script"));
    dialog->setNameFilters({tr("Scripts (*.py *.js *.mjs)"), tr("All files (*)")});
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, stepwise](const QString& path) { runScript(path, stepwise); });
    dialog->open();
}

void MainWindow::chooseLesson() {
    QFileDialog* dialog = makeOpenDialog(this, tr("Open a Lesson"));
    dialog->setNameFilters({tr("Lessons (*.lesson)"), tr("All files (*)")});
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) { openLesson(path); });
    dialog->open();
}

void MainWindow::chooseWhereToSaveCompactCopy() {
    const Listing& listing = m_focus.document()->listing();
    const QFileInfo original(m_focus.document()->path());
    const QString extension = listing.format == "pytorch"                             ? "pt"
                              : listing.format == "npy" && listing.tensors.size() > 1 ? "npz"
                                                                                      : wording::plain(listing.format);
    QFileDialog* dialog = openSaveDialog(this, tr("Save a Compact Copy"), {tr("As the original (*.%1)").arg(extension)},
                                         original.baseName() + "_compact");
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, from = original.filePath()](const QString& path) { m_library.saveCompactCopy(from, path); });
}

void MainWindow::chooseWhereToSave(bool all) {
    const std::optional<std::string> name = all ? std::nullopt : std::optional(m_focus.info()->name);
    QStringList filters = {tr("safetensors (*.safetensors)"), tr("PyTorch (*.pt)"), tr("NumPy archive (*.npz)")};
    if (!all)
        filters.insert(m_focus.info()->dtype.find("bfloat") == 0 ? filters.size() : 0, tr("NumPy array (*.npy)"));
    const QFileDialog* dialog = openSaveDialog(this, all ? tr("Save All Tensors") : tr("Save the Tensor"), filters,
                                               name ? wording::plain(*name) : QString("tensors"));
    // Looked up afterwards, since a statement may replace the variables meanwhile.
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, name, source = m_focus.document()->path()](const QString& path) {
                const Document* document = m_library.documentAt(source);
                const auto tensor = document && name ? document->tensorNamed(*name) : std::nullopt;
                if (!document || (name && !tensor))
                    return report(
                        tr("%1 was not saved: the tensor is no longer there").arg(QDir::toNativeSeparators(path)));
                m_library.save(*document, tensor, path);
            });
}

} // namespace loupe
