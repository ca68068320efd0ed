#include "ui/plots/plot_exporter.h"

#include "engine/platform/file.h"
#include "engine/session/session.h"
#include "ui/common/file_dialogs.h"
#include "ui/plots/plot.h"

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
        try {
            NewFile file(path.toStdU16String());
            file.write(std::as_bytes(std::span(bytes.constData(), bytes.size())));
            file.commit();
        } catch (const Error& error) {
            throw error.in(path.toStdString());
        }
        return path;
    };
    std::erase_if(m_writing, [](const Ticket& ticket) { return !ticket.pending(); });
    m_writing.push_back(
        m_session->compute<QString>(Priority::Visible, work,
                                    {[this](const QString& written) { emit saved(written); },
                                     [this](const Error& error) { emit failed(QString::fromUtf8(error.what())); }}));
}

} // namespace loupe
