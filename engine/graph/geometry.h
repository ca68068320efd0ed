#pragma once

namespace loupe::graph {

struct Point {
    double x = 0;
    double y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
};

struct Rect {
    Point corner; ///< Top left.
    double width = 0;
    double height = 0;
};

/// A piece of a wire: a cubic curve that is upright at both ends, and straight if they are above one another.
struct Segment {
    Point from;
    Point to;
    double fromPull; ///< How far below its end each control point lies.
    double toPull;
    int wire;
    bool hasArrow = false;

    Point at(double share) const {
        const double rest = 1 - share;
        const double ofTo = share * share * (3 - 2 * share);
        return {from.x + (to.x - from.x) * ofTo,
                from.y + (to.y - from.y) * ofTo + 3 * share * rest * (rest * fromPull + share * toPull)};
    }

    /// Where it passes `x`, or its nearer end. It goes one way in x, so that is found by halving.
    double shareAt(double x) const {
        double low = 0;
        double step = 1;
        for (int halving = 0; halving < 20; ++halving) {
            step /= 2;
            low += (at(low + step).x < x) == (from.x < to.x) ? step : 0;
        }
        return low;
    }
};

} // namespace loupe::graph
