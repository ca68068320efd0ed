#pragma once

#include "engine/platform/error.h"
#include "engine/tensor/tensor.h"

/// Ops that move no byte: each result shares its input's storage.
namespace loupe::ops {

/// Of an axis or an index.
struct OutOfRange : Error {
    explicit OutOfRange(const std::string& message) : Error(Kind::Input, message) {}
};

/// "(2, 3)"
std::string tupleText(const Shape& shape);

/// These count a negative axis from the end, and throw for one that is out of range or repeated.
int axisOf(std::int64_t axis, int rank);
Axes axesOf(const Integers& axes, int rank);

Axes allAxes(int rank);
Axes otherAxes(const Axes& axes, int rank);
Axes inverted(const Axes& permutation);
Shape lengthsOf(const Shape& shape, const Axes& axes);

Shape broadcastShapes(const Shape& a, const Shape& b);

/// `shape` with its one −1, if it has one, replaced so that it has `count` elements.
Shape resolvedShape(Shape shape, std::int64_t count);

/// A slice as Python writes it.
struct Slice {
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> stop;
    std::int64_t step = 1;

    struct Span {
        std::int64_t first;
        std::int64_t count;
    };
    Span within(std::int64_t length) const;
};

Tensor slice(const Tensor& tensor, int axis, const Slice& range);
Tensor narrow(const Tensor& tensor, int axis, std::int64_t start, std::int64_t length);

/// A negative position counts from the end.
Tensor select(const Tensor& tensor, int axis, std::int64_t position);
Tensor flip(const Tensor& tensor, const Axes& axes);
Tensor permute(const Tensor& tensor, const Axes& axes);
Tensor reverseAxes(const Tensor& tensor);
Tensor swapAxes(const Tensor& tensor, int a, int b);
Tensor moveAxes(const Tensor& tensor, const Axes& from, const Axes& to);
Tensor broadcastTo(const Tensor& tensor, const Shape& shape);

/// Empty if strides cannot express it.
std::optional<Tensor> reshapeView(const Tensor& tensor, const Shape& shape);

/// The new axis has the stride that it would have in a row-major tensor, unless one is given.
Tensor unsqueeze(const Tensor& tensor, int axis, std::optional<std::int64_t> stride = {});

/// Drops those of `axes` that have length 1.
Tensor squeeze(const Tensor& tensor, const Axes& axes);

/// The diagonal becomes the last axis.
Tensor diagonal(const Tensor& tensor, std::int64_t offset, int rows, int columns);

/// Windows along `axis`, which then counts them. A new last axis runs through each.
Tensor slidingWindows(const Tensor& tensor, int axis, std::int64_t size, std::int64_t step);

std::vector<Tensor> split(const Tensor& tensor, int axis, const Integers& lengths);

/// The same bytes as another type. If its size differs, the last axis must be packed, and changes its length.
Tensor reinterpret(const Tensor& tensor, Scalar type);

/// The real part of a real tensor is the tensor. The imaginary part needs a complex one.
Tensor realPart(const Tensor& tensor);
Tensor imaginaryPart(const Tensor& tensor);

} // namespace loupe::ops
