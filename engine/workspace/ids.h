#pragma once

#include <cstddef>
#include <cstdint>

namespace loupe {

/// Never used twice, so a reloaded file has a new one.
using FileId = std::uint32_t;

struct TensorId {
    FileId file = 0;
    std::size_t number = 0; ///< Its place in the file's own order.

    bool operator==(const TensorId&) const = default;
};

} // namespace loupe
