#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe {

/// One revision of a collection. It is never used twice, so a file that is reloaded or edited has a new one.
using CollectionId = std::uint32_t;

struct TensorId {
    CollectionId collection = 0;
    std::size_t number = 0; ///< Its place in the collection's own order.

    bool operator==(const TensorId&) const = default;
};

} // namespace loupe
