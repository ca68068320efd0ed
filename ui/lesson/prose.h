#pragma once

#include <QLabel>

namespace loupe {

/// A lesson's text: paragraphs, bullets, `code` and **stress**. Anything else, markup too, stands as it was written.
class ProseLabel : public QLabel {
public:
    ProseLabel();

    /// It hides while it is empty.
    void setProse(const QString& prose);

    /// As setProse, with text that the caller has escaped.
    void setRichText(const QString& html);
};

/// In the font of code, with its spaces and line breaks.
QString htmlOfCode(const QString& code, const QColor& colour);

} // namespace loupe
