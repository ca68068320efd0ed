#include "engine/cpu/eigen/routines.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>

namespace loupe::cpu::eigen {
namespace {

template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <typename T>
using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <typename T>
Matrix<T> matrixAt(const T* data, std::int64_t rows, std::int64_t columns) {
    return Eigen::Map<const RowMajor<T>>(data, rows, columns);
}

template <typename T>
bool solve(const T* matrix, std::int64_t size, const T* right, std::int64_t columns, T* out) {
    const Eigen::PartialPivLU<Matrix<T>> lu(matrixAt(matrix, size, size));
    if ((lu.matrixLU().diagonal().array() == T(0)).any())
        return false;
    const Matrix<T> solution = lu.solve(matrixAt(right, size, columns));
    Eigen::Map<RowMajor<T>>(out, size, columns) = solution;
    return true;
}

template <typename T>
T determinant(const T* matrix, std::int64_t size) {
    return Eigen::PartialPivLU<Matrix<T>>(matrixAt(matrix, size, size)).determinant();
}

using SymmetricSolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

/// By Golub and Kahan: the singular values of a bidiagonal matrix are the positive eigenvalues of the tridiagonal one
/// that has its entries beside a zero diagonal. Eigen's own BDCSVD takes many times as long to compile.
bool singularValues(const double* matrix, std::int64_t rows, std::int64_t columns, double* out) {
    Eigen::MatrixXd tall = matrixAt(matrix, rows, columns);
    if (rows < columns)
        tall.transposeInPlace();
    if (!tall.allFinite())
        return false;
    const double scale = std::max(tall.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
    tall /= scale;
    auto bidiagonal = Eigen::internal::UpperBidiagonalization<Eigen::MatrixXd>(tall).bidiagonal();

    const Eigen::Index count = tall.cols();
    Eigen::VectorXd beside(2 * count - 1);
    for (Eigen::Index entry = 0; entry < beside.size(); ++entry)
        beside[entry] = bidiagonal.diagonal(entry % 2)[entry / 2];
    SymmetricSolver solver;
    solver.computeFromTridiagonal(Eigen::VectorXd::Zero(2 * count), beside, Eigen::EigenvaluesOnly);
    Eigen::Map<Eigen::VectorXd>(out, count) = solver.eigenvalues().tail(count).reverse().cwiseMax(0.0) * scale;
    return solver.info() == Eigen::Success;
}

bool eigenvalues(const double* matrix, std::int64_t size, bool vectors, double* out) {
    const Eigen::MatrixXd lower = matrixAt(matrix, size, size).triangularView<Eigen::Lower>();
    if (!lower.allFinite())
        return false;
    const SymmetricSolver solver(lower, vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    if (vectors)
        Eigen::Map<RowMajor<double>>(out, size, size) = solver.eigenvectors();
    else
        Eigen::Map<Eigen::VectorXd>(out, size) = solver.eigenvalues();
    return solver.info() == Eigen::Success;
}

} // namespace
} // namespace loupe::cpu::eigen

#ifdef _WIN32
#define LOUPE_EXPORTED __declspec(dllexport)
#else
#define LOUPE_EXPORTED __attribute__((visibility("default")))
#endif

extern "C" LOUPE_EXPORTED void LOUPE_EIGEN_ENTRY(loupe::cpu::eigen::Routines* routines) {
    using namespace loupe::cpu::eigen;
    *routines = {{solve<double>, determinant<double>},
                 {solve<std::complex<double>>, determinant<std::complex<double>>},
                 singularValues,
                 eigenvalues};
}
