#include "ui/common/theme.h"

#include "engine/health/finding.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QWidget>

#include <array>

namespace loupe {
namespace {

struct NamedColour {
    const char* name;
    QColor Theme::* member;
    QRgb light;
    QRgb dark;
};

constexpr auto colours = std::to_array<NamedColour>({
    {"@window", &Theme::window, 0xf4f5f7, 0x1b1d22},
    {"@base", &Theme::base, 0xffffff, 0x23262d},
    {"@stripe", &Theme::stripe, 0xf8f9fb, 0x272a32},
    {"@hover", &Theme::hover, 0xe8eaef, 0x31353f},
    {"@selection", &Theme::selection, 0xdbe5fc, 0x30415f},
    {"@border", &Theme::border, 0xd9dce3, 0x393d48},
    {"@text", &Theme::text, 0x1c2027, 0xe4e7ec},
    {"@faint", &Theme::faint, 0x626a78, 0x9da5b4},
    {"@disabled", &Theme::disabled, 0xb4b9c4, 0x59606d},
    {"@accent", &Theme::accent, 0x2f5fd0, 0x82aaff},
    {"@keyword", &Theme::keyword, 0x8440b8, 0xd2a0f5},
    {"@fault", &Theme::fault, 0xc62837, 0xff7f8a},
    {"@warning", &Theme::warning, 0xa86400, 0xf0b454},
    {"@sound", &Theme::sound, 0x1b7f4d, 0x63cf96},
    {"@alarm", &Theme::alarm, 0xfdf0e3, 0x3b3028},
});

QPalette paletteOf(const Theme& theme) {
    QPalette palette(theme.dark ? theme.hover : theme.window, theme.window);
    palette.setColor(QPalette::Base, theme.base);
    palette.setColor(QPalette::AlternateBase, theme.stripe);
    palette.setColor(QPalette::Highlight, theme.selection);
    palette.setColor(QPalette::PlaceholderText, theme.faint);
    palette.setColor(QPalette::Link, theme.accent);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.disabled);
    }
    return palette;
}

/// Under a style sheet, widgets keep the font that they had when it was first applied, unless it gives them another.
QString fontRules() {
    const double size = QApplication::font().pointSizeF();
    QSet<QString> scales;
    for (const QWidget* widget : QApplication::allWidgets())
        scales << widget->property("textScale").toString();
    scales.remove({});
    QString rules = QString("* { font-size: %1pt; }").arg(size);
    for (const QString& scale : std::as_const(scales))
        rules += QString(R"(*[textScale="%1"] { font-size: %2pt; })").arg(scale).arg(size * scale.toDouble());
    return rules;
}

} // namespace

void Theme::apply(ThemeChoice choice) {
    // Qt 6.4 tells of the desktop's preference only through the palette that it starts with.
    static const bool systemIsDark = QApplication::palette().window().color().lightness() < 128;
    m_choice = choice;
    dark = choice == ThemeChoice::System ? systemIsDark : choice == ThemeChoice::Dark;

    QFile file(":/style.qss");
    QString sheet = file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const NamedColour& colour : colours) {
        this->*colour.member = QColor(dark ? colour.dark : colour.light);
        sheet.replace(colour.name, (this->*colour.member).name());
    }
    sheet.replace("@iconSide", QString("%1px").arg(qRound(16 * m_scale)));
    if (m_scale != 1)
        sheet += fontRules();
    QApplication::setPalette(paletteOf(*this));
    qApp->setStyleSheet(sheet);
    emit changed();
}

void Theme::setScale(double scale) {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * scale / std::exchange(m_scale, scale));
    QApplication::setFont(font);
    apply(m_choice);
}

QColor Theme::colourOf(Severity severity) const {
    switch (severity) {
    case Severity::Fault: return fault;
    case Severity::Warning: return warning;
    case Severity::Note: return accent;
    case Severity::None: break;
    }
    return sound;
}

QColor Theme::storageColour(std::int64_t storage, bool onDark) {
    // From green to purple, with neighbouring numbers far apart. Red, orange and yellow mean other things.
    return QColor::fromHsl(static_cast<int>(100 + (60 + storage * 137) % 225), 160, onDark ? 165 : 95);
}

Theme& theme() {
    static Theme instance;
    return instance;
}

} // namespace loupe
