#pragma once

#include "ui/graph/drawing.h"

class QPainter;

namespace loupe {

struct Emphasis {
    int selectedCard = graph::none;
    Drawing::Spot hovered = {};
    bool isLive = false; ///< On the screen, detail gives way where it would make a frame slow.
};

/// Paints what lies in `area`, in the scene's units. The smaller `zoom` is, the less detail there is.
void paintGraph(QPainter& painter, const Drawing& drawing, const QRectF& area, double zoom,
                const Emphasis& emphasis = {});

/// Cards as blocks and wires as lines, in the device's pixels, so that none vanishes however small it is.
void paintOutline(QPainter& painter, const Drawing& drawing, const QRectF& area);

} // namespace loupe
