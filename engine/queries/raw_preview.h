#pragma once

#include "engine/catalog/catalog.h"
#include "engine/platform/job.h"
#include "engine/tensor/element.h"
#include "engine/tensor/layout.h"

namespace loupe {

struct RawPreview {
    Shape shape;
    std::vector<Element> firstValues;
};

/// What a file would be as raw bytes, or why that does not fit it.
struct RawPreviewQuery {
    using Result = RawPreview;
    static constexpr Priority priority = Priority::Visible;

    std::string path;
    std::string dtype;
    std::string shape;
    std::int64_t offset;
    bool bigEndian;

    Result run(const Catalog& catalog, const Job& job) const;
};

} // namespace loupe
