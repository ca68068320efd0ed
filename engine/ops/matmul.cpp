#include "engine/ops/dispatcher.h"
#include "engine/ops/gradients/gradient.h"
#include "engine/ops/products.h"
#include "engine/tensor/lineage.h"

namespace loupe::ops {
namespace {

/// The matrices as `type`, with their rows or their columns packed.
Tensor packed(const Tensor& matrices, Scalar type) {
    const Layout& layout = matrices.layout();
    const int last = matrices.rank() - 1;
    const std::int64_t size = sizeOf(type);
    const auto packedAlong = [&](int inner, int outer) {
        return layout.strides[inner] == size && layout.strides[outer] >= layout.shape[inner] * size;
    };
    const bool usable = matrices.scalar() == type && (packedAlong(last, last - 1) || packedAlong(last - 1, last));
    return usable ? matrices : copy(matrices, type);
}

Tensor withBatch(const Tensor& matrices, Shape batch) {
    batch.insert(batch.end(), matrices.shape().end() - 2, matrices.shape().end());
    return broadcastTo(matrices, batch);
}

Shape batchOf(const Tensor& matrices) {
    return {matrices.shape().begin(), matrices.shape().end() - 2};
}

Tensor realProduct(const Tensor& a, const Tensor& b, Scalar type) {
    const Shape batch = broadcastShapes(batchOf(a), batchOf(b));
    Shape shape = batch;
    shape.insert(shape.end(), {a.shape()[a.rank() - 2], b.shape().back()});
    if (a.count() == 0 || b.count() == 0)
        return zeros(type, shape);
    Tensor product = blank(type, shape);
    const Tensor left = packed(a, type);
    const Tensor right = packed(b, type);
    // A stack of matrices times one matrix is one tall product, which packs that matrix only once.
    if (const auto tall = right.rank() == 2 && left.rank() > 2 && left.isRowMajor()
                              ? reshapeView(left, {-1, left.shape().back()})
                              : std::nullopt)
        dispatch(kernel::MatMul{}, {*tall, right}, {reshape(product, {-1, shape.back()})});
    else
        dispatch(kernel::MatMul{}, {withBatch(left, batch), withBatch(right, batch)}, {product});
    return product;
}

Tensor product(const Tensor& a, const Tensor& b, Scalar type) {
    if (classOf(type) != TypeClass::Complex)
        return cast(realProduct(a, b, isInexact(type) ? kernel::computeType(type) : Scalar::Int64), type);
    const Scalar real = kernel::computeType(realTypeOf(type));
    const Tensor left = cast(a, type);
    const Tensor right = cast(b, type);
    const auto times = [&](auto leftPart, auto rightPart) {
        return realProduct(leftPart(left), rightPart(right), real);
    };
    return complex(type,
                   map(Function::Subtract, real, {times(realPart, realPart), times(imaginaryPart, imaginaryPart)}),
                   map(Function::Add, real, {times(realPart, imaginaryPart), times(imaginaryPart, realPart)}));
}

} // namespace

Tensor matmul(const Tensor& a, const Tensor& b, Scalar type) {
    if (a.rank() == 0 || b.rank() == 0)
        fail("a matrix product needs at least one axis on each side; use * for a number");
    const Tensor left = a.rank() == 1 ? unsqueeze(a, 0) : a;
    const Tensor right = b.rank() == 1 ? unsqueeze(b, 1) : b;
    if (const std::int64_t depth = right.shape()[right.rank() - 2]; left.shape().back() != depth)
        fail("shapes {} and {} cannot be multiplied: their inner lengths are {} and {}", tupleText(a.shape()),
             tupleText(b.shape()), left.shape().back(), depth);
    Tensor result = product(left, right, type);
    std::vector inputs = {broadcastInput(left, result.rank()), broadcastInput(right, result.rank())};
    inputs[0].axes.back() = inputs[1].axes[right.rank() - 2] = Lineage::Axis::whole(left.shape().back());
    result = withLineage(std::move(result), std::move(inputs));
    Axes added;
    if (a.rank() == 1)
        added.push_back(result.rank() - 2);
    if (b.rank() == 1)
        added.push_back(result.rank() - 1);
    return added.empty() ? result : squeeze(result, added);
}

Pullback pullbackOf(const kernel::MatMul& /*product*/, Forward& forward) {
    return [ofLeft = forward.wanted == 0, other = forward.input(1 - forward.wanted)](const Term& g) {
        const Tensor turned = swapAxes(*other, other->rank() - 2, other->rank() - 1);
        return ofLeft ? matmul(g, turned, other->scalar()) : matmul(turned, g, other->scalar());
    };
}

} // namespace loupe::ops
