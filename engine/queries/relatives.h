#pragma once

#include "engine/catalog/catalog.h"
#include "engine/platform/job.h"
#include "engine/tensor/sharing/relation.h"

namespace loupe {

/// Another view of a tensor's storage.
struct Relative {
    std::size_t tensor;
    Relation relation;
};

struct RelativesQuery {
    using Result = std::vector<Relative>;
    static constexpr Priority priority = Priority::Detail;

    TensorId tensor;
    std::size_t most;

    Result run(const Catalog& catalog, const Job& job) const;
};

} // namespace loupe
