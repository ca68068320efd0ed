#pragma once

#include "engine/tensor/layout.h"

namespace loupe {

class Tensor;

/// Deciding overlap is NP-hard, so past a cap on the work the answer is Undecided. A write must treat that as Yes.
enum class Overlap : std::uint8_t { No, Yes, Undecided };

inline constexpr std::int64_t defaultOverlapWork = 100'000;

/// Whether two layouts over one storage have a byte in common. Exact: even and odd columns do not.
Overlap overlap(const Layout& a, std::int64_t aItemSize, const Layout& b, std::int64_t bItemSize,
                std::int64_t work = defaultOverlapWork);

/// No for tensors of different storages, lazy clones among them.
Overlap overlap(const Tensor& a, const Tensor& b, std::int64_t work = defaultOverlapWork);

/// Whether two elements of one layout have a byte in common, as in a broadcast or in sliding windows.
Overlap selfOverlap(const Layout& layout, std::int64_t itemSize, std::int64_t work = defaultOverlapWork);

} // namespace loupe
