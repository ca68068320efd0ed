#include "engine/cpu/eigen/routines.h"

#include <Eigen/Core>

namespace loupe::cpu::eigen {
namespace {

template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Calls `use` with the factor as an expression of `rows` by `columns`.
template <typename T, typename Use>
void withFactor(const Factor<T>& factor, std::int64_t rows, std::int64_t columns, const Use& use) {
    using Stored = Eigen::Map<const Matrix<T>, Eigen::Unaligned, Eigen::OuterStride<>>;
    if (factor.transposed)
        use(Stored(factor.data, columns, rows, factor.pitch).transpose());
    else
        use(Stored(factor.data, rows, columns, factor.pitch));
}

template <typename T>
void addProduct(const Product<T>& product) {
    Eigen::Map<Matrix<T>, Eigen::Unaligned, Eigen::OuterStride<>> out(product.out, product.rows, product.columns,
                                                                      product.outPitch);
    withFactor(product.left, product.rows, product.depth, [&](const auto& left) {
        withFactor(product.right, product.depth, product.columns,
                   [&](const auto& right) { out.noalias() += left * right; });
    });
}

} // namespace

void addProducts(Routines& routines) {
    routines.multiplyFloats = addProduct<float>;
    routines.multiplyDoubles = addProduct<double>;
}

} // namespace loupe::cpu::eigen
