#pragma once

#include "engine/tensor/dtype.h"

#include <array>
#include <bitset>
#include <functional>
#include <span>
#include <variant>

namespace loupe {
class Tensor;
}

/// The kernels that a back end implements. Each struct is one kernel's attributes, and says what its operands are.
/// The ops have checked those, and made the outputs. An input shares no byte with an output, unless it is that output.
/// Every kernel but Scatter writes each element of its outputs.
namespace loupe::kernel {

/// The type in which values of `stored` are worked on. It holds each of them exactly. Throws for text.
Scalar computeType(Scalar stored);

enum class Function : std::uint8_t {
    // Of one input.
    Copy,
    Negate,
    Abs,
    Sign,
    Not,
    Conjugate,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tanh,
    Sigmoid,
    Erf,
    Relu,
    Floor,
    Ceil,
    Round,
    IsNan,
    IsFinite,
    // Of two.
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    TruncateDivide,
    Modulo,
    Power,
    Maximum,
    Minimum,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    // Of a condition and two more.
    Where,
};

std::string_view nameOf(Function function);
bool isDefined(Function function, Scalar type);
Scalar resultType(Function function, Scalar type);

/// Element by element. The inputs have the output's shape, and are converted to computeType(type) as they are read.
struct Map {
    static constexpr std::string_view name = "map";
    Function function;
    Scalar type;
};

/// Min and Max give NaN if there is one. ArgMin and ArgMax give the row-major position of the first best element,
/// where NaN is best. SquaredDeviation sums (x − centre)², and has the centres, as float64, for a second input.
enum class Reduction : std::uint8_t { Sum, Product, Min, Max, ArgMin, ArgMax, SquaredDeviation };

std::string_view nameOf(Reduction reduction);

using AxisSet = std::bitset<64>;

/// The output has the input's rank, with length 1 on the reduced axes. The input is not empty.
struct Reduce {
    static constexpr std::string_view name = "reduce";
    Reduction reduction;
    AxisSet axes;
    Scalar type;
};

// These three work along the last axis of an input and an output of one shape.
struct CumulativeSum {
    static constexpr std::string_view name = "cumsum";
};

struct Softmax {
    static constexpr std::string_view name = "softmax";
    bool logarithm;
};

/// NaN is largest. With `positions` it gives those and not the values, and keeps equal elements in their order.
struct Sort {
    static constexpr std::string_view name = "sort";
    bool descending;
    bool positions;
};

/// Element i of the one-dimensional output is start + i · step.
struct Sequence {
    static constexpr std::string_view name = "range";
    template <typename T>
    struct Steps {
        T start;
        T step;
    };
    std::variant<Steps<std::int64_t>, Steps<double>> steps;
};

/// Element i of the one-dimensional output depends only on `seed` and `first` + i. Uniform values lie in [0, 1).
struct Random {
    static constexpr std::string_view name = "random";
    std::uint64_t seed;
    std::uint64_t first;
    bool normal;
};

/// out[p] = table[index₁[p], …, indexₖ[p], p]. The inputs are the table and then the indices, which are int64,
/// in range, and count from the end if they are negative.
struct Gather {
    static constexpr std::string_view name = "gather";
};

/// table[index₁[p], …, indexₖ[p], p] = values[p], in row-major order of p. The output is the table, and the inputs are
/// the values, of its type, and then the indices.
struct Scatter {
    static constexpr std::string_view name = "scatter";
    bool accumulate;
};

/// From a row-major mask, the indices of what is true: a row-major int64 output with a row for each axis.
struct Nonzero {
    static constexpr std::string_view name = "nonzero";
};

/// […, M, K] × […, K, N] into row-major […, M, N]. All are float32, float64 or int64,
/// and each matrix has either its rows or its columns packed.
struct MatMul {
    static constexpr std::string_view name = "matmul";
};

/// How a window moves along one axis of an image. The output's length says where it stops.
struct WindowAxis {
    std::int64_t size = 1;
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    std::int64_t before = 0; ///< Padding.
    std::int64_t after = 0;

    std::int64_t reach() const { return (size - 1) * dilation + 1; }
};

using Window = std::array<WindowAxis, 2>; ///< Down, and across.

/// Images [N, C, H, W] and filters [O, C / groups, h, w] into [N, O, H', W']. All are row-major, and float32 or
/// float64.
struct Convolve {
    static constexpr std::string_view name = "conv2d";
    Window window;
    std::int64_t groups;
};

enum class Pooling : std::uint8_t { Max, AverageOfImage, AverageWithPadding };

/// Row-major planes [P, H, W] into [P, H', W'], both float32, float64 or int64.
/// Max may have a second output: the int64 position of each result within its plane.
struct Pool {
    static constexpr std::string_view name = "pool2d";
    Pooling pooling;
    Window window;
};

/// Solve has the right-hand sides as a second input, and throws for a singular matrix.
/// Eigenvalues are those of the symmetric matrix that has this lower triangle, ascending. Singular values descend.
/// Eigenvectors are the columns of a matrix, in the order of their values.
enum class Decomposition : std::uint8_t { Solve, Determinant, SingularValues, Eigenvalues, Eigenvectors };

/// On row-major matrices [B, M, N] of float64, or for Solve and Determinant also of complex128.
struct Decompose {
    static constexpr std::string_view name = "decompose";
    Decomposition decomposition;
};

struct Operands;

/// A kernel that its op brings along, so that a new op fits in one file. It runs on the host; see cpu::onHost.
struct Supplied {
    static constexpr std::string_view name = "supplied";
    std::string_view op;
    std::function<void(const Operands&)> run;
    /// The gradient of input number `wanted`, from that of the first output. Made of ops; empty if there is none.
    std::function<Tensor(std::span<const Tensor> inputs, std::size_t wanted, const Tensor& gradient)> pullback = {};
};

using Attributes = std::variant<Map, Reduce, CumulativeSum, Softmax, Sort, Sequence, Random, Gather, Scatter, Nonzero,
                                MatMul, Convolve, Pool, Decompose, Supplied>;

/// What a profile calls it: "add" and "sum", not "map" and "reduce".
std::string_view opName(const Attributes& attributes);

} // namespace loupe::kernel
