#pragma once

#include "ui/storage/diagram.h"

namespace loupe {

/// The largest scale at which the diagram fits in `room`, or 1 if it will have to scroll. It leaves places undefined.
double scaleThatFits(Diagram& diagram, QSizeF room);

/// Gives each part its place and each cell its text. The diagram is as wide as the room, and may be longer.
void layOut(Diagram& diagram, QSizeF room, double scale);

// The diagram's other fonts.
QFont titleFont(const Diagram& diagram);
QFont smallFont(const Diagram& diagram);

/// The first lines of a grid's box: the name, the strides, how it overlaps itself, and its relation.
QRectF headingLine(const Diagram& diagram, const Diagram::Grid& grid, int number);

/// Where the strip, or the bar if there is one, has a byte of the buffer.
double positionOf(const Diagram::Card& card, std::int64_t byte);

} // namespace loupe
