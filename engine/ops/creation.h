#pragma once

#include "engine/ops/views.h"

namespace loupe::ops {

using Number = std::variant<bool, std::int64_t, double, std::complex<double>>;

/// Bool, Int64, Float64 or Complex128.
Scalar typeOfNumber(const Number& value);

inline bool isWhole(const Number& value) {
    return std::holds_alternative<bool>(value) || std::holds_alternative<std::int64_t>(value);
}

/// The axes of a new tensor from the widest stride to the tightest. Empty means row-major.
using AxisOrder = Axes;

AxisOrder columnMajorOrder(int rank);

Tensor zeros(Scalar type, const Shape& shape, const AxisOrder& order = {});

/// For a result that a kernel is about to write in full.
Tensor blank(Scalar type, const Shape& shape, const AxisOrder& order = {});

Tensor full(Scalar type, const Shape& shape, const Number& value, const AxisOrder& order = {});

/// Of rank 0, in the type that holds `value` exactly unless another is given.
Tensor scalar(const Number& value);
Tensor scalar(const Number& value, Scalar type);

/// `values` holds elements of `type` in row-major order.
Tensor fromHost(Scalar type, const Shape& shape, ByteView values);

/// For a script's own numbers, whatever back end is chosen, so that they reach a device only in their final type.
void copyOnHost(const Tensor& output, const Tensor& input);
Tensor indexTensor(const Integers& values);

/// start, start + step, …
Tensor sequence(Scalar type, std::int64_t count, std::int64_t start = 0, std::int64_t step = 1);
Tensor realSequence(Scalar type, std::int64_t count, double start, double step);

/// From start up to stop, which is left out. It counts in integers if all three are.
Tensor range(Scalar type, const Number& start, const Number& stop, const Number& step);
Tensor evenlySpaced(Scalar type, double start, double stop, std::int64_t count, bool withStop);

/// Ones on the diagonal at `offset`.
Tensor eye(Scalar type, std::int64_t rows, std::int64_t columns, std::int64_t offset = 0);

/// Numbers that repeat under a seed, on any number of threads.
struct RandomStream {
    std::uint64_t seed = 0;
    std::uint64_t drawn = 0;

    bool operator==(const RandomStream&) const = default;

    Tensor uniform(Scalar type, const Shape& shape);
    Tensor normal(Scalar type, const Shape& shape);

    /// From low up to high, which is left out.
    Tensor integers(Scalar type, const Shape& shape, std::int64_t low, std::int64_t high);
};

} // namespace loupe::ops
