#pragma once

#include <QPainter>

#include <array>
#include <bit>
#include <bitset>

namespace loupe {

/// A value that the colour scale has no place for, the gravest first. Each has its own colour and its own shape.
enum class Mark : std::uint8_t { Nan, PositiveInfinity, NegativeInfinity, Above, Below };

inline constexpr std::array allMarks = {Mark::Nan, Mark::PositiveInfinity, Mark::NegativeInfinity, Mark::Above,
                                        Mark::Below};

/// Indexed by Mark. The first three bits are those of Cell::marks.
using Marks = std::bitset<allMarks.size()>;

/// Of a set of marks as bits, which must not be empty.
inline Mark gravestOf(unsigned marks) {
    return static_cast<Mark>(std::countr_zero(marks));
}

QRgb colourOf(Mark mark);
QString nameOf(Mark mark);

/// A badge with an outline, which stands out against any colour.
void paintMark(QPainter& painter, QPointF centre, Mark mark);

/// The outline of the element in focus, widened if it would be too small to see.
void paintCursor(QPainter& painter, const QRectF& cell);

} // namespace loupe
