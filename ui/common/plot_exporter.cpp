#include "ui/common/plot_exporter.h"

#include "engine/workspace/session.h"
#include "ui/common/file_dialogs.h"
#include "ui/common/plot.h"

#include <QSaveFile>

namespace loupe {

void PlotExporter::offer(Plot* plot, const QString& title) {
    const QFileDialog* dialog = openSaveDialog(
        plot->window(), tr("Export Plot"),
        {tr("PNG image (*.png)"), tr("SVG drawing (*.svg)"), tr("PDF document (*.pdf)")}, title.section('[', 0, 0));
    connect(dialog, &QFileDialog::fileSelected, plot, [=, this](const QString& path) { save(*plot, title, path); });
}

void PlotExporter::save(Plot& plot, const QString& title, const QString& path) {
    static const QMap<QString, Plot::Format> formats = {
        {"png", Plot::Format::Png}, {"svg", Plot::Format::Svg}, {"pdf", Plot::Format::Pdf}};
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (!formats.contains(suffix)) {
        emit failed(tr("%1: a plot's file name must end in .png, .svg or .pdf").arg(path));
        return;
    }
    write(path, plot.exported(formats[suffix], title));
}

void PlotExporter::write(const QString& path, std::function<QByteArray()> contents) {
    const auto work = [path, contents = std::move(contents)](const Job&) {
        const QByteArray bytes = contents();
        QSaveFile file(path);
        if (!file.open(QFile::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
            fail("{}: cannot write it: {}", path.toStdString(), file.errorString().toStdString());
        return path;
    };
    const QPointer self(this);
    m_session
        ->compute<QString>(Priority::Visible, work,
                           {[self](const QString& written) {
                                if (self)
                                    emit self->saved(written);
                            },
                            [self](const Error& error) {
                                if (self)
                                    emit self->failed(QString::fromUtf8(error.what()));
                            }})
        .detach();
}

} // namespace loupe
