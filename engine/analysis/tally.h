#pragma once

#include "engine/analysis/simd/distance.h"
#include "engine/platform/bytes.h"
#include "engine/tensor/element.h"

namespace loupe {

/// a − b, which is exact for 64-bit integers too wherever a double can hold it.
std::complex<double> subtract(const Element& a, const Element& b);

/// What comparing some pairs of elements found, in a form that merges with others.
struct Tally {
    /// mantissa · 2^exponent, because the squares of doubles do not fit in one.
    struct Wide {
        double mantissa = 0;
        int exponent = 0;

        void add(double value, int valueExponent = 0);
        Wide root() const;
    };

    /// Of a few thousand packed elements of each tensor.
    static Tally of(const DType& typeA, ByteView a, const DType& typeB, ByteView b, Tolerance tolerance);

    /// The place of the pair among them that is worst off.
    static std::int64_t worstOf(const DType& typeA, ByteView a, const DType& typeB, ByteView b);

    void merge(const Tally& other);

    /// Orders tallies by their worst pair. A NaN or an infinity on one side alone is worse than any error.
    std::pair<bool, double> severity() const { return {incomparable > 0, incomparable > 0 ? 0 : largestError}; }

    std::int64_t mismatches = 0;
    std::int64_t incomparable = 0; ///< Pairs that differ, and are not two finite numbers.
    std::int64_t finiteOnOneSide = 0;
    bool hasFinitePair = false;

    // Of the pairs that are finite.
    double largestError = 0;
    Wide squaresA;
    Wide squaresB;
    Wide squaredErrors;
    Wide products;
};

} // namespace loupe
