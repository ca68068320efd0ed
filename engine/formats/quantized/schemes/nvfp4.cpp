// Four-bit floats, with an FP8 scale for each 16 and one more for the whole. One writer divides by that; one
// multiplies.

#include "engine/formats/quantized/scheme.h"
#include "engine/platform/checked.h"

namespace loupe::quantized {
namespace {

TensorEntry decodeNvfp4(Module& module, std::string_view codesName, double factor) {
    constexpr std::int64_t groupLength = 16;
    const Tensor& bytes = module.takeMatrix(codesName, Scalar::UInt8);
    const std::int64_t columns = 2 * bytes.shape().back();
    const Tensor& scales =
        module.take("weight_scale", withColumns(bytes.shape(), divideRoundingUp(columns, groupLength)));
    if (scales.scalar() != Scalar::Float8E4M3FN)
        fail("its scales are {}, and not float8_e4m3fn", scales.type().name());
    return entryOf({.rows = rowsOf(bytes.shape()),
                    .columns = columns,
                    .codes = Codes{bytes, Codes::Packing::AlongRows, 4, lowestFirst, e2m1Levels()},
                    .scales = scales,
                    .groupColumns = groupLength,
                    .factor = static_cast<float>(factor)},
                   withColumns(bytes.shape(), columns), {"NVFP4", "nvfp4"});
}

} // namespace

Scheme packedNvfp4Scheme() {
    return {"weight_packed",
            {"compressed-tensors"},
            [](const Module& module) { return module.has("weight_packed", Scalar::UInt8); },
            [](Module& module) {
                return decodeNvfp4(module, "weight_packed", 1 / module.takeNumber("weight_global_scale"));
            }};
}

Scheme modelOptNvfp4Scheme() {
    return {"weight",
            {"modelopt"},
            [](const Module& module) {
                return module.has("weight", Scalar::UInt8) &&
                       (module.has("weight_scale") || module.has("weight_scale_2"));
            },
            [](Module& module) { return decodeNvfp4(module, "weight", module.takeNumber("weight_scale_2")); }};
}

} // namespace loupe::quantized
