#include "ui/lesson/prose.h"

#include "engine/platform/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/console/highlighter.h"

#include <QRegularExpression>

namespace loupe {
namespace {

QString htmlOfParagraph(const QString& text) {
    QString html;
    bool isCode = true;
    bool isStressed = false;
    for (const QString& part : text.split('`')) {
        isCode = !isCode;
        if (isCode) {
            html += htmlOfCode(part.size() < 28 ? QString(part).replace(' ', QChar::Nbsp) : part, theme().keyword);
            continue;
        }
        for (bool isFirst = true; const QString& run : part.split("**")) {
            if (!std::exchange(isFirst, false))
                html += std::exchange(isStressed, !isStressed) ? "</b>" : "<b>";
            html += run.toHtmlEscaped();
        }
    }
    return isStressed ? html + "</b>" : html;
}

QString htmlOfProse(const QString& prose) {
    static const QRegularExpression breaks(R"(\n\n+|\n(?=[-*] ))");
    QString html;
    for (const QString& paragraph :
         QString::fromStdString(printableLines(prose.toStdString())).split(breaks, Qt::SkipEmptyParts)) {
        const bool isBullet = paragraph.startsWith("- ") || paragraph.startsWith("* ");
        html += QString("<p style='margin:%1px 0 0 %2px; text-indent:-%2px; line-height:112%'>")
                    .arg(html.isEmpty() ? 0
                         : isBullet     ? 3
                                        : 8)
                    .arg(isBullet ? 11 : 0) +
                (isBullet ? "• " : "") + htmlOfParagraph(paragraph.mid(isBullet ? 2 : 0).replace('\n', ' ')) + "</p>";
    }
    return html;
}

} // namespace

QString htmlOfCode(const QString& code, const QColor& colour) {
    return QString("<span style=\"font-family:'%1'; color:%2; white-space:pre-wrap\">%3</span>")
        .arg(QFontInfo(codeFont()).family(), colour.name(), code.toHtmlEscaped());
}

ProseLabel::ProseLabel() {
    scaleText(this, 1.1); // It is read at length, unlike the rest of the window.
    setTextFormat(Qt::RichText);
    setWordWrap(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void ProseLabel::setProse(const QString& prose) {
    setRichText(htmlOfProse(prose));
}

void ProseLabel::setRichText(const QString& html) {
    setText(html);
    setHidden(html.isEmpty());
}

} // namespace loupe
