#include "ui/common/icons.h"

#include "engine/health/finding.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>

#if LOUPE_WITH_SVG
#include <QSvgRenderer>
#endif

namespace loupe {
namespace {

QPixmap render(const QString& name, QSize size, const QColor& colour) {
    const QString key = QString("%1 %2 %3").arg(name, colour.name()).arg(size.width());
    QPixmap pixmap;
    if (QFile file(":/icons/" + name + ".svg"); !QPixmapCache::find(key, &pixmap) && file.open(QFile::ReadOnly)) {
        pixmap = QPixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
#if LOUPE_WITH_SVG
        QSvgRenderer(file.readAll().replace("currentColor", colour.name().toLatin1())).render(&painter);
#else
        const QImage drawn(":/icons/" + name + ".png");
        painter.drawImage(0, 0, drawn.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        if (file.readAll().contains("currentColor"))
            painter.fillRect(pixmap.rect(), colour);
#endif
        painter.end();
        QPixmapCache::insert(key, pixmap);
    }
    return pixmap;
}

void paintIcon(QPainter& painter, const QRect& where, const QString& name, const QColor& colour) {
    painter.drawPixmap(where, render(name, where.size() * painter.device()->devicePixelRatio(), colour));
}

class ThemedIcon : public QIconEngine {
public:
    ThemedIcon(QString name, std::function<QColor()> colour) : m_name(std::move(name)), m_colour(std::move(colour)) {}

    QIconEngine* clone() const override { return new ThemedIcon(m_name, m_colour); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        return render(m_name, size, colourFor(mode));
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        paintIcon(*painter, rect, m_name, colourFor(mode));
    }

private:
    QColor colourFor(QIcon::Mode mode) const { return mode == QIcon::Disabled ? theme().disabled : m_colour(); }

    QString m_name;
    std::function<QColor()> m_colour;
};

} // namespace

QIcon icon(const QString& name, QColor Theme::* colour) {
    return QIcon(new ThemedIcon(name, [colour] { return theme().*colour; }));
}

QIcon storageIcon(std::int64_t storage) {
    return QIcon(new ThemedIcon("shared", [storage] { return theme().storageColour(storage); }));
}

QIcon iconOf(Severity severity) {
    switch (severity) {
    case Severity::Fault: return icon("fault", &Theme::fault);
    case Severity::Warning: return icon("warning", &Theme::warning);
    case Severity::Note: return icon("note", &Theme::accent);
    case Severity::None: break;
    }
    return icon("sound", &Theme::sound);
}

} // namespace loupe
