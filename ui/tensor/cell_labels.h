#pragma once

#include "ui/tensor/colour/picture.h"

#include <QCache>
#include <QStaticText>

namespace loupe {

/// Writes on a heatmap's cells once they are large enough: first their marks, and closer still their numbers.
class CellLabels {
public:
    static bool haveRoom(const Viewport& viewport);

    /// For a picture with one element to a cell. `whole` is for a tensor of whole numbers.
    void paint(QPainter& painter, const Picture& picture, const Viewport& viewport, bool whole);

private:
    const QStaticText& laidOut(const QString& text, const QFont& font);

    QCache<QString, QStaticText> m_texts{4000}; ///< Laying text out costs several times as much as drawing it.
    QFont m_font;
};

} // namespace loupe
