#pragma once

#include <complex>
#include <cstdint>

namespace loupe::cpu::eigen {

/// Element (i, j) is at data[i · pitch + j], or if it is transposed at data[j · pitch + i].
template <typename T>
struct Factor {
    const T* data;
    std::int64_t pitch;
    bool transposed;
};

/// out += left × right, where `out` is row-major.
template <typename T>
struct Product {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t depth;
    Factor<T> left;
    Factor<T> right;
    T* out;
    std::int64_t outPitch;
};

/// On row-major matrices, `size` rows high.
template <typename T>
struct LuRoutines {
    /// False if the matrix is singular.
    bool (*solve)(const T* matrix, std::int64_t size, const T* right, std::int64_t columns, T* out);
    T (*determinant)(const T* matrix, std::int64_t size);
};

/// What a module has. Each routine runs on the calling thread.
struct Routines {
    void (*multiplyFloats)(const Product<float>&);
    void (*multiplyDoubles)(const Product<double>&);
    LuRoutines<double> realLu;
    LuRoutines<std::complex<double>> complexLu;

    // False if they do not converge, as with NaN.
    bool (*singularValues)(const double* matrix, std::int64_t rows, std::int64_t columns, double* out);
    bool (*eigenvalues)(const double* matrix, std::int64_t size, double* out);
};

/// Those of the module for the widest instruction set that this processor has.
const Routines& routines();

inline void multiply(const Product<float>& product) {
    routines().multiplyFloats(product);
}

inline void multiply(const Product<double>& product) {
    routines().multiplyDoubles(product);
}

// Within a module.
void addProducts(Routines& routines);
void addDecompositions(Routines& routines);

} // namespace loupe::cpu::eigen
