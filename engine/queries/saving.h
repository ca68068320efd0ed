#pragma once

#include "engine/catalog/catalog.h"
#include "engine/convert/conversion.h"
#include "engine/platform/job.h"

namespace loupe {

struct SaveQuery {
    using Result = Converted;
    static constexpr Priority priority = Priority::Background;

    CollectionId id;
    Conversion conversion;
    std::string path;

    Result run(const Catalog& catalog, const Job& job) const;
};

/// See writeCompactCopy, whose remark is the result.
struct CompactCopyQuery {
    using Result = std::string;
    static constexpr Priority priority = Priority::Background;

    std::string original;
    std::string copy;

    Result run(const Catalog& catalog, const Job& job) const;
};

} // namespace loupe
