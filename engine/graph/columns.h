#pragma once

#include <vector>

namespace loupe {
class Job;
}

namespace loupe::graph {

/// What needs room in some rows: a box in one, or the trunk of a wire in several.
struct Item {
    int top;
    int bottom;
    double width;
    bool isTrunk;
    bool onRight;
    bool isCentred = false; ///< Whether a chain runs through its middle, wherever its ports are.
};

/// A wire in the gap between two rows, from an item that is in the upper one to an item that is in the lower one.
struct Link {
    int upperRow;
    int upper;
    double upperX; ///< From the item's left side.
    int lower;
    double lowerX;
    double weight; ///< Of two links that cannot both be straight, the heavier is.
};

/// The left side of each item, such that few links cross, many are straight, and the others are short.
std::vector<double> columnsOf(const std::vector<Item>& items, const std::vector<Link>& links, int rows, const Job& job);

} // namespace loupe::graph
