#pragma once

#include <complex>
#include <cstdint>

namespace loupe::cpu::eigen {

/// On row-major matrices, `size` rows high.
template <typename T>
struct LuRoutines {
    /// False if the matrix is singular.
    bool (*solve)(const T* matrix, std::int64_t size, const T* right, std::int64_t columns, T* out);
    T (*determinant)(const T* matrix, std::int64_t size);
};

/// What a module has. Each routine runs on the calling thread.
struct Routines {
    LuRoutines<double> realLu;
    LuRoutines<std::complex<double>> complexLu;

    // False if they do not converge, as with NaN.
    bool (*singularValues)(const double* matrix, std::int64_t rows, std::int64_t columns, double* out);
    bool (*eigenvalues)(const double* matrix, std::int64_t size, bool vectors, double* out);
};

/// Those of the module for the widest instruction set that this processor has.
const Routines& routines();

} // namespace loupe::cpu::eigen
