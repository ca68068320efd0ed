#pragma once

#include <cstdint>

namespace loupe::cpu::simd {

/// Element (i, j) is at data[i · pitch + j], or if it is transposed at data[j · pitch + i].
template <typename T>
struct Factor {
    const T* data;
    std::int64_t pitch;
    bool transposed;
};

/// left × right, into the row-major `out`.
template <typename T>
struct Product {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t depth;
    Factor<T> left;
    Factor<T> right;
    T* out;
    std::int64_t outPitch;
    bool adds = false;           ///< To what `out` holds.
    bool rightIsScratch = false; ///< Then it is in the cache and has slack after it, so it is used where it lies.
};

// On the calling thread. Eigen's product reaches three quarters of this speed with AVX-512.
void multiply(const Product<float>& product);
void multiply(const Product<double>& product);

} // namespace loupe::cpu::simd
