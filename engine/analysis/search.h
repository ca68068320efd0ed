#pragma once

#include "engine/tensor/element.h"
#include "engine/tensor/layout.h"

namespace loupe {

class Job;
class Tensor;

/// An element to look for.
struct Sought {
    enum class Kind : std::uint8_t { Nan, Infinity, Value };

    Kind kind;
    Element value = {}; ///< As Statistics gives its min and max.
    ComplexPart part = ComplexPart::Magnitude;
};

/// The first match after `after` in the order of the storage, going round to the start; with no `after`, the first.
std::optional<Index> findNext(const Tensor& tensor, const Sought& sought, const std::optional<Index>& after,
                              const Job& job);

} // namespace loupe
