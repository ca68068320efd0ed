#include "engine/ops/products.h"
#include "engine/model/operation.h"

namespace loupe::model {
namespace {

Tensor gemm(const Operation& op) {
    const auto matrix = [&](std::size_t input, std::string_view transposed) {
        if (op[input].rank() != 2)
            fail("its input {} must be a matrix, not of shape {}", input, ops::tupleText(op[input].shape()));
        return op.integer(transposed, 0) != 0 ? ops::reverseAxes(op[input]) : op[input];
    };
    const auto scaled = [&](const Tensor& tensor, std::string_view factor) -> Tensor {
        if (op.real(factor, 1) == 1)
            return tensor;
        return ops::cast(ops::Term(tensor, isInexact(op.type()) ? op.type() : Scalar::Float64) * op.real(factor, 1),
                         op.type());
    };
    Tensor product = scaled(ops::matmul(matrix(0, "transA"), matrix(1, "transB"), op.commonType()), "alpha");
    if (op.has(2) && op.real("beta", 1) != 0)
        ops::mapInto(product, ops::Function::Add, op.type(), {product, scaled(op[2], "beta")});
    return product;
}

} // namespace

void addProducts(Operators& table) {
    table.add("MatMul", [](const Operation& op) { return ops::matmul(op[0], op[1], op.commonType()); });
    table.add("Gemm", gemm);
    table.add("Einsum", [](const Operation& op) {
        return ops::einsum(op.attribute<std::string>("equation").value_or(""), op.all(), op.commonType());
    });
}

} // namespace loupe::model
