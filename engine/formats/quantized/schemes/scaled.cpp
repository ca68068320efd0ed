// A byte for each weight, with a scale for the whole, a row, a group or a block. ComfyUI says scale_weight.

#include "engine/formats/quantized/scheme.h"
#include "engine/platform/checked.h"

namespace loupe::quantized {
namespace {

std::int64_t blockStructure(const Module& module, std::size_t axis, std::int64_t length, std::int64_t blocks) {
    module.settings().require(translated("the shapes do not tell the size of its blocks"));
    for (const simdjson::dom::element structure : module.settings().ofWeights("block_structure"))
        if (const std::int64_t side = sizeIn(structure.at(axis)); side > 0 && divideRoundingUp(length, side) == blocks)
            return side;
    fail("no block_structure of its settings fits {} blocks along an axis of {}", blocks, length);
}

TensorEntry decodeScaled(Module& module) {
    const bool isInteger = module.has("weight", Scalar::Int8);
    const Tensor& codes = module.take("weight");
    const Tensor& scales = module.take(module.has("scale_weight") ? "scale_weight" : "weight_scale");
    if (codes.rank() != 2 || scales.rank() > 2 || !isInexact(scales.scalar()))
        fail("it is no matrix with floats for scales");
    const std::int64_t rows = codes.shape()[0];
    const std::int64_t columns = codes.shape()[1];
    Encoding encoding{.rows = rows,
                      .columns = columns,
                      .codes = Codes{codes},
                      .scales = scales,
                      .zeroPoints = module.takeIfThere("weight_zero_point", scales.shape()),
                      .groupRows = scales.count() == 1 ? rows : 1,
                      .groupColumns = columns,
                      .groupOfColumn = module.takeIfThere("weight_g_idx", {columns})};
    if (scales.rank() == 2 && scales.count() > 1) {
        const bool hasBlocks = scales.shape()[0] != rows;
        encoding.groupRows = hasBlocks ? blockStructure(module, 0, rows, scales.shape()[0]) : 1;
        encoding.groupColumns = hasBlocks ? blockStructure(module, 1, columns, scales.shape()[1])
                                          : module.groupLength(columns, scales.shape()[1]);
    }
    return entryOf(encoding, codes.shape(),
                   {isInteger ? "scaled int8" : "scaled FP8", fmt::format("q{}", codes.type().name())});
}

bool isScaled(const Module& module) {
    using enum Scalar;
    return (module.has("weight_scale") || module.has("scale_weight")) &&
           std::ranges::any_of(std::array{Int8, Float8E4M3FN, Float8E4M3FNUZ, Float8E5M2},
                               [&](Scalar type) { return module.has("weight", type); });
}

} // namespace

Scheme scaledScheme() {
    return {"weight", {"compressed-tensors", "modelopt", "fp8", "fbgemm_fp8"}, isScaled, decodeScaled};
}

} // namespace loupe::quantized
