#pragma once

#include "ui/run/run_grid.h"

#include <QPainter>

/// How a row of a run's map is drawn. Each step has an equal share of the width, which may be less than a pixel.
namespace loupe::run_strip {

QRect pixelsOf(std::size_t column, std::size_t columns, const QRect& strip);
std::size_t columnAt(int x, std::size_t columns, const QRect& strip);

using LevelColours = std::array<QRgb, 256>;
LevelColours coloursFor(Shade shade);

/// Steps that share a pixel show the gravest of them.
void paint(QPainter& painter, const QRect& strip, std::span<const RunGrid::Cell> cells, const LevelColours& colours);

/// The scale, and the marks that are in the map.
void paintKey(QPainter& painter, const QRect& room, const RunGrid& grid);

} // namespace loupe::run_strip
