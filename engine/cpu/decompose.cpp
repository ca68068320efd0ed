#include "engine/cpu/eigen/routines.h"
#include "engine/cpu/kernels.h"

#include <future>
#include <thread>

namespace loupe::cpu {
namespace {

using kernel::Decomposition;

template <typename T>
struct Problem {
    Decomposition decomposition;
    std::int64_t rows;
    std::int64_t columns;
    std::span<const T> matrix;
    std::span<const T> right;

    void solveInto(T* out) const {
        const eigen::Routines& routines = eigen::routines();
        const auto& lu = std::get<const eigen::LuRoutines<T>&>(std::tie(routines.realLu, routines.complexLu));
        if (decomposition == Decomposition::Determinant) {
            *out = lu.determinant(matrix.data(), rows);
        } else if (decomposition == Decomposition::Solve) {
            if (!lu.solve(matrix.data(), rows, right.data(), std::ssize(right) / rows, out))
                fail("the matrix is singular");
        } else if constexpr (std::is_same_v<T, double>) {
            if (!(decomposition != Decomposition::SingularValues
                      ? routines.eigenvalues(matrix.data(), rows, decomposition == Decomposition::Eigenvectors, out)
                      : routines.singularValues(matrix.data(), rows, columns, out)))
                fail("the decomposition does not converge; the matrix may hold NaN or an infinity");
        }
    }
};

/// Eigen cannot be stopped, so a long problem runs on a thread and on copies of its own, and is left behind if
/// cancelled.
template <typename T>
void solveApart(Problem<T> problem, std::span<T> out, const Job& job) {
    std::packaged_task task([problem, matrix = std::vector(problem.matrix.begin(), problem.matrix.end()),
                             right = std::vector(problem.right.begin(), problem.right.end()),
                             count = out.size()]() mutable {
        problem.matrix = matrix;
        problem.right = right;
        std::vector<T> result(count);
        problem.solveInto(result.data());
        return result;
    });
    auto result = task.get_future();
    std::thread(std::move(task)).detach();
    while (result.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        job.throwIfCancelled();
    std::ranges::copy(result.get(), out.begin());
}

template <typename T>
void decomposeAll(Decomposition decomposition, const Call& call) {
    const Shape& shape = call.inputs[0].layout.shape;
    const auto part = [&](const Operand& operand, std::int64_t number) {
        const std::int64_t count = operand.layout.count() / shape[0];
        return std::span(operand.data<T>() + number * count, count);
    };
    call.forEachTask(shape[0], [&](std::int64_t number) {
        const Problem<T> problem{decomposition, shape[1], shape[2], part(call.inputs[0], number),
                                 call.inputs.size() > 1 ? part(call.inputs[1], number) : std::span<T>()};
        constexpr std::int64_t quickWork = 1 << 26;
        if (std::ssize(problem.matrix) + std::ssize(problem.right) > quickWork / std::min(shape[1], shape[2]))
            solveApart(problem, part(call.outputs[0], number), call.job);
        else
            problem.solveInto(part(call.outputs[0], number).data());
    });
}

} // namespace

void run(const kernel::Decompose& decompose, const Call& call) {
    if (call.inputs[0].type == Scalar::Float64)
        decomposeAll<double>(decompose.decomposition, call);
    else
        decomposeAll<std::complex<double>>(decompose.decomposition, call);
}

} // namespace loupe::cpu
