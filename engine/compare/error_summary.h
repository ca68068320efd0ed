#pragma once

#include "engine/compare/comparison.h"

namespace loupe {

/// The relative error of several tensors, as if they were one.
class PooledError {
public:
    /// Adds nothing for a tensor that is on one side only.
    void add(const Comparison::Outcome& outcome);

    /// Empty if a tensor was not read, has another shape, or is not finite on one side.
    std::optional<double> value() const;

private:
    double m_errors = 0;
    double m_norm = 0;
    bool m_isWhole = true;
};

struct ErrorSummary {
    struct Group {
        std::string name;
        std::optional<double> error;
    };

    /// Of a comparison that has run. Both are empty unless the names have two layers or more.
    static ErrorSummary of(const Comparison& comparison);

    // The worst first, and before those any whose error is not known.
    std::vector<Group> layers;
    std::vector<Group> modules;
};

} // namespace loupe
