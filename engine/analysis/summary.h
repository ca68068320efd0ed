#pragma once

#include "engine/platform/bytes.h"
#include "engine/tensor/element.h"

namespace loupe {

/// The statistics of some values, in a form that merges with others without losing accuracy.
struct Summary {
    static Summary of(Scalar type, ComplexPart part, ByteView elements);
    static Summary ofZeros(Scalar type, std::int64_t count);

    void merge(const Summary& other);

    double mean() const;
    double standardDeviation() const;

    /// The lowest and highest finite values, exact also for 64-bit integers.
    std::pair<Element, Element> extremes(const DType& type) const;

    std::int64_t finite = 0;
    std::int64_t nan = 0;
    std::int64_t inf = 0;
    std::int64_t zeros = 0;
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    /// In units of a power of two that follows from `low` and `high`, so that no square overflows or underflows.
    double scaledMean = 0;
    double scaledSquares = 0; ///< Of the distances from the mean.

    /// For 64-bit integers, with the sign bit flipped if they are signed, so that both kinds order alike.
    std::uint64_t lowKey = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t highKey = 0;
};

} // namespace loupe
