#pragma once

#include "engine/platform/bytes.h"
#include "engine/tensor/dtype.h"

namespace loupe::simd {

/// Of a block of finite values. The sums are of `value − shift`, in float64.
struct Sums {
    double low;
    double high;
    double shift;
    double sum;
    double squares;
    std::int64_t zeros;
};

/// For at least one value of float16, bfloat16, float32 or float64. Empty if any of them is not finite.
std::optional<Sums> sumIfFinite(Scalar type, ByteView values);

struct Squares {
    double ofEarlier = 0;
    double ofChange = 0;

    void operator+=(const Squares& more) {
        ofEarlier += more.ofEarlier;
        ofChange += more.ofChange;
    }
};

/// Summed in float64, over values of float16, bfloat16 or float32, whose squares neither overflow nor vanish there.
Squares squaresOfChange(Scalar type, ByteView earlier, ByteView now);

struct Kept {
    std::size_t finite;
    std::size_t nan;
};

/// Copies the finite values to `out`, which comes from a Scratch, and counts the NaN among the others.
Kept keepFinite(std::span<const float> values, float* out);
Kept keepFinite(std::span<const double> values, double* out);

} // namespace loupe::simd
