#pragma once

#include "ui/storage/diagram.h"

class QPainter;

namespace loupe {

/// How far the diagram has come since the statement before.
struct DiagramMoment {
    double arrived = 1; ///< From 0, with each part where it was, to 1.
    double flash = 0;   ///< The brightness of the cells that were written.
};

/// Draws the cards that meet `visible`.
void paintDiagram(QPainter& painter, const Diagram& diagram, const QRectF& visible, DiagramMoment moment);

} // namespace loupe
