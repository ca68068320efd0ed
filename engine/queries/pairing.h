#pragma once

#include "engine/catalog/catalog.h"
#include "engine/compare/comparison.h"
#include "engine/platform/job.h"

namespace loupe {

/// Only pairs the names. Run the result through Session::compute.
struct PairingQuery {
    using Result = std::shared_ptr<Comparison>;
    static constexpr Priority priority = Priority::Visible;

    struct Side {
        CollectionId id;
        std::optional<std::size_t> tensor; ///< Or else all of them.
    };

    Side a;
    Side b;
    Comparison::Options options;

    Result run(const Catalog& catalog, const Job& /*job*/) const {
        return std::make_shared<Comparison>(Comparison::Side{catalog.at(a.id).collection, a.tensor},
                                            Comparison::Side{catalog.at(b.id).collection, b.tensor}, options);
    }
};

} // namespace loupe
