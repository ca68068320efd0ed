#pragma once

#include "engine/platform/job.h"
#include "engine/platform/limits.h"

#include <algorithm>
#include <vector>

namespace loupe {

/// Keeps a walk through a hierarchy with links within the limits, out of cycles, and ready to be cancelled.
template <typename Node>
class WalkGuard {
public:
    explicit WalkGuard(const Job& job) : m_job(&job) {}

    /// Counts a visit. False if the walk is already inside that node.
    bool admits(const Node& node) {
        m_job->throwIfCancelled();
        limits::requireTensorCount(++m_visits);
        return std::ranges::count(m_ancestors, node) == 0;
    }

    void descend(const Node& node, const auto& visitChildren) {
        m_ancestors.push_back(node);
        limits::requireNesting(std::ssize(m_ancestors));
        visitChildren();
        m_ancestors.pop_back();
    }

private:
    const Job* m_job;
    std::vector<Node> m_ancestors;
    std::int64_t m_visits = 0;
};

} // namespace loupe
