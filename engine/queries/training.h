#pragma once

#include "engine/analysis/statistics.h"
#include "engine/catalog/catalog.h"
#include "engine/platform/job.h"
#include "engine/training/follower.h"

namespace loupe {

/// One look at a training run's folder.
struct FollowRunQuery {
    using Result = training::Follower::News;
    static constexpr Priority priority = Priority::Background;

    std::shared_ptr<training::Follower> follower;

    Result run(const Catalog& /*catalog*/, const Job& job) const { return follower->look(job); }
};

/// A tensor of a checkpoint that is not kept open.
struct SavedTensor {
    static SavedTensor at(const training::Series& series, std::size_t row, std::size_t column);

    std::string path;
    std::string name;

    bool operator==(const SavedTensor&) const = default;
};

/// As OpenFileQuery, for a collection of that one tensor.
struct OpenStepQuery {
    using Result = std::shared_ptr<const Listing>;
    static constexpr Priority priority = Priority::Visible;

    CollectionId id;
    SavedTensor tensor;

    Result run(Catalog& catalog, const Job& job) const;
};

struct StepHistogramQuery {
    using Result = Histogram;
    static constexpr Priority priority = Priority::Background;

    SavedTensor tensor;
    double low;
    double high;
    int bins;

    Result run(const Catalog& catalog, const Job& job) const;
};

} // namespace loupe
