// As gpt-oss has it in Transformers, which turns each expert's matrix over.

#include "engine/formats/quantized/scheme.h"

namespace loupe::quantized {
namespace {

constexpr std::int64_t blockBytes = 16;

TensorEntry decodeMxfp4(Module& module) {
    const Tensor& bytes = module.takeMatrix("_blocks", Scalar::UInt8);
    const Shape blocks(bytes.shape().begin(), bytes.shape().end() - 1);
    const Tensor& exponents = module.take("_scales", blocks);
    if (blocks.size() < 2 || bytes.shape().back() != blockBytes || exponents.type().size() != 1)
        fail("it is not made of blocks of 16 bytes, with a byte of scale for each");
    const std::int64_t columns = 2 * blockBytes * blocks.back();
    return entryOf({.rows = rowsOf(blocks),
                    .columns = columns,
                    .codes = Codes{bytes, Codes::Packing::AlongRows, 4, lowestFirst, e2m1Levels()},
                    .scales = Tensor(Scalar::Float8E8M0FNU, exponents.layout(), exponents.storage()),
                    .groupColumns = 2 * blockBytes},
                   withColumns(blocks, columns), {"MXFP4", "mxfp4", true});
}

} // namespace

Scheme mxfp4Scheme() {
    return {"_blocks",
            {"mxfp4"},
            [](const Module& module) {
                return module.has("_blocks", Scalar::UInt8) && module.columnsOf("_blocks") == blockBytes &&
                       (module.has("_scales") || module.settings().exist());
            },
            decodeMxfp4,
            ""};
}

} // namespace loupe::quantized
