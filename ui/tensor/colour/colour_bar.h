#pragma once

#include "ui/tensor/colour/colour_scale.h"
#include "ui/tensor/colour/marks.h"

namespace loupe {

/// The key to a heatmap: its scale with ticks, and under that the marks that appear in it.
void paintColourBar(QPainter& painter, const QRect& room, const ColourScale& scale, Marks marks);

} // namespace loupe
