#pragma once

#include "engine/graph/card.h"

#include <set>

namespace loupe {
class Job;
}

namespace loupe::graph {

/// A graph that is laid out.
struct Scene {
    /// Around the members of an expanded group, which is laid out by itself, so that nothing else lies in it.
    struct Frame {
        static constexpr double titleHeight = 24;

        int group;
        Rect rect;
    };

    /// The value that a segment carries, and whether it only tells of a write in place.
    static int valueOf(const Segment& segment) { return segment.wire / 2; }
    static bool isThroughMemory(const Segment& segment) { return segment.wire % 2 != 0; }

    std::vector<Frame> frames; ///< The outer ones first.
    std::vector<Card> cards;
    std::vector<Tag> tags;
    std::vector<Segment> segments;
    std::vector<int> cardOfNode; ///< Its own, or that of the collapsed group that it is in.
    double width = 0;
    double height = 0;
};

using Expanded = std::set<int>;

Scene layOut(const Graph& graph, const Expanded& expanded, const Job& job);

/// The groups to expand at first: level by level, for as long as there are few enough cards to take in.
Expanded expandedAtFirst(const Graph& graph);

} // namespace loupe::graph
