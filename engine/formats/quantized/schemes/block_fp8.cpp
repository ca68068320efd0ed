// DeepSeek's FP8, with a scale for each square block.

#include "engine/formats/quantized/scheme.h"
#include "engine/platform/checked.h"

namespace loupe::quantized {
namespace {

/// Edge blocks are short, so the shapes alone seldom tell. Only what every published model has is taken as said.
std::int64_t blockSide(const Module& module, std::size_t axis, std::int64_t length, std::int64_t blocks) {
    constexpr std::int64_t published = 128;
    if (blocks == 1 || blocks == length)
        return length / blocks;
    if (!module.settings().exist() && length == published * blocks)
        return published;
    const auto settings = module.settings().require(translated("the shapes do not tell the size of its blocks"));
    const std::int64_t side = sizeIn(settings["weight_block_size"].at(axis));
    if (side == 0 || divideRoundingUp(length, side) != blocks)
        fail("its weight_block_size does not fit {} blocks along an axis of {}", blocks, length);
    return side;
}

TensorEntry decodeBlockFp8(Module& module) {
    const Tensor& codes = module.takeMatrix("weight", Scalar::Float8E4M3FN);
    const Tensor& scales = module.take("weight_scale_inv");
    Encoding encoding{
        .rows = rowsOf(codes.shape()), .columns = codes.shape().back(), .codes = Codes{codes}, .scales = scales};
    encoding.groupRows = encoding.rows;
    encoding.groupColumns = encoding.columns;
    if (!isInexact(scales.scalar()) || (scales.count() > 1 && scales.rank() != codes.rank()))
        fail("its scales are not floats with the axes of its codes");
    if (const int down = codes.rank() - 2; scales.count() > 1) {
        encoding.groupRows = blockSide(module, 0, codes.shape()[down], scales.shape()[down]);
        encoding.groupColumns = blockSide(module, 1, encoding.columns, scales.shape().back());
        if (down > 0 && codes.shape()[down] % encoding.groupRows != 0)
            fail("its blocks do not end where each of its matrices does");
    }
    return entryOf(encoding, codes.shape(), {"block FP8", "qfloat8_e4m3fn"});
}

} // namespace

Scheme blockFp8Scheme() {
    return {"weight", {"fp8"}, [](const Module& module) { return module.has("weight_scale_inv"); }, decodeBlockFp8};
}

} // namespace loupe::quantized
