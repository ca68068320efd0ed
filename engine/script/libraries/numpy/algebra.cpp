#include "engine/ops/linear_algebra.h"
#include "engine/ops/products.h"
#include "engine/script/libraries/numpy/numpy.h"

namespace loupe::script::numpy {
namespace {

using enum Alias;

/// The matrices or vectors of a result are row-major, and stacked in the order of the operands'.
Tensor stackedLike(const std::vector<Tensor>& operands, const Tensor& result) {
    std::vector<Tensor> corners;
    for (const Tensor& operand : operands)
        if (operand.rank() > 2 && operand.count() > 0)
            corners.push_back(ops::select(ops::select(operand, operand.rank() - 1, 0), operand.rank() - 2, 0));
    ops::AxisOrder order = orderOfResult(corners);
    while (std::ssize(order) < result.rank())
        order.push_back(static_cast<int>(order.size()));
    return ops::inOrder(result, order);
}

Tensor matmul(const Call& call) {
    const Tensor a = call[0].tensor();
    const Tensor b = call[1].tensor();
    return stackedLike({a, b}, ops::matmul(a, b, commonType({a, b})));
}

/// Over the last axis of a, and the last but one of b.
Tensor dot(const Call& call) {
    const Tensor a = call[0].tensor();
    const Tensor b = call[1].tensor();
    const Scalar type = commonType({a, b});
    if (a.rank() == 0 || b.rank() == 0)
        return ops::map(ops::Function::Multiply, type, {a, b});
    if (b.rank() <= 2)
        return ops::matmul(a, b, type);
    const Tensor columns = ops::moveAxes(b, {b.rank() - 2}, {0});
    const Shape rest(columns.shape().begin() + 1, columns.shape().end());
    Shape shape(a.shape().begin(), a.shape().end() - 1);
    shape.insert(shape.end(), rest.begin(), rest.end());
    return ops::reshape(ops::matmul(a, ops::reshape(columns, {columns.shape()[0], elementCount(rest)}), type), shape);
}

Scalar resultTypeOf(const std::vector<Tensor>& arrays) {
    Scalar type = Scalar::Float32;
    for (const Tensor& array : arrays) {
        if (array.scalar() == Scalar::Float16)
            fail("float16 is not supported; convert to float32");
        type = promoted(type, isInexact(array.scalar()) ? array.scalar() : Scalar::Float64, IntegerRule::WidenFloats);
    }
    return type;
}

Tensor norm(const Call& call) {
    const Tensor array = call.self();
    const Scalar type = isInexact(array.scalar()) ? realTypeOf(array.scalar()) : Scalar::Float64;
    ops::Over over{.keepDims = call["keepdims"].flag()};
    if (call["axis"])
        over.axes = call["axis"].axes(array.rank());
    if (!call["ord"] && !call["axis"])
        return ops::vectorNorm(array, over, 2, type);
    const Argument order = call["ord"];
    const ops::NormOrder usual = over.axesOf(array).size() == 2 ? ops::NormOrder("fro") : 2.0;
    return ops::norm(array, over,
                     stringOf(order.value) ? ops::NormOrder(order.text())
                     : order               ? order.real()
                                           : usual,
                     type);
}

void addDecompositions(const Section& linalg) {
    linalg.add("norm(x, ord=None, axis=None, keepdims=False)", Computed, "The norm of vectors or matrices.", norm);
    linalg.add("solve(a, b)", Computed, "x with a @ x = b.", [](Call& call) {
        const Tensor b = call[1].tensor();
        return stackedLike({call.self()}, ops::solve(call.self(), b, b.rank() == 1, resultTypeOf({call.self(), b})));
    });
    linalg.add("inv(a)", Computed, "The inverse.", [](Call& call) {
        return stackedLike({call.self()}, ops::inverse(call.self(), resultTypeOf({call.self()})));
    });
    linalg.add("det(a)", Computed, "The determinant.", [](Call& call) {
        return stackedLike({call.self()}, ops::determinant(call.self(), resultTypeOf({call.self()})));
    });
    linalg.add("svdvals(x)", Computed, "The singular values, descending.", [](Call& call) {
        return stackedLike({call.self()}, ops::singularValues(call.self(), realTypeOf(resultTypeOf({call.self()}))));
    });
    linalg.add("eigvalsh(a)", Computed, "The eigenvalues of a symmetric matrix, ascending.", [](Call& call) {
        return stackedLike({call.self()}, ops::eigenvalues(call.self(), realTypeOf(resultTypeOf({call.self()}))));
    });
}

} // namespace

void addAlgebra(BindingTable& table) {
    const Section np = section(table);
    const Section array = np.under("ndarray");
    np.add("matmul(x1, x2, out=None)", Computed, "The matrix product.", matmul);
    array.add("__matmul__(a, b)", Computed, "The matrix product.", matmul);
    array.add("__imatmul__(a, b)", InPlace, "The matrix product.", [](Call& call) {
        rules.storeResult(call[0].value, matmul(call));
        return call[0].value;
    });
    np.under("np ndarray").add("dot(a, b, out=None)", Computed, "The sums of products over one axis of each.", dot);
    np.add("outer(a, b, out=None)", Computed, "Each element of a times each of b.", [](Call& call) {
        const Tensor a = call[0].tensor();
        const Tensor b = call[1].tensor();
        return ops::map(ops::Function::Multiply, commonType({a, b}),
                        {ops::reshape(a, {a.count(), 1}), ops::reshape(b, {b.count()})});
    });
    np.add("einsum(subscripts, *operands, out=None, optimize=False)", ViewElseCopy,
           "Sums of products in Einstein's notation. With one operand and no sum, a view.", [](Call& call) {
               const std::vector operands = call[1].tensors();
               Tensor result = ops::einsum(call[0].text(), operands, commonType(operands));
               if (result.storage() != operands.front().storage())
                   result = ops::inOrder(result, commonOrder(ops::layoutsAlongResult(call[0].text(), operands)));
               return result.rank() == 0 ? scalarOrArray(ops::copy(result))
                                         : call.copied(result, translatable("there are products or sums to make"));
           });
    addDecompositions(np.under("np.linalg"));
}

} // namespace loupe::script::numpy
