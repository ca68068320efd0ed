#include "engine/formats/quantized/scheme.h"
#include "engine/platform/checked.h"
#include "engine/platform/text.h"

namespace loupe::quantized {
namespace {

TensorEntry decodeMlx(Module& module) {
    simdjson::dom::element settings =
        module.settings().require(translated("the shapes do not tell its bits from the size of its groups"));
    if (simdjson::dom::element own; settings[module.name()].get(own) == simdjson::SUCCESS && own.is_object())
        settings = own;
    if (const std::string_view mode = textOr(settings, "mode", "affine"); mode != "affine")
        fail("of the modes of MLX only affine is known, and it is {}", quote(mode));
    const Tensor& words = module.takeMatrix("weight", Scalar::UInt32);
    const std::int64_t bits = sizeIn(settings["bits"]);
    const std::int64_t groupLength = sizeIn(settings["group_size"]);
    const std::int64_t columns = checkedMultiply(module.columnsOf("scales"), groupLength);
    const Shape groups = withColumns(words.shape(), module.columnsOf("scales"));
    const Tensor& scales = module.take("scales", groups);
    if (bits == 0 || bits > 8 || checkedMultiply(columns, bits) != 32 * words.shape().back())
        fail("its shapes do not fit the {} bits and groups of {} that its settings give", bits, groupLength);
    return entryOf({.rows = rowsOf(words.shape()),
                    .columns = columns,
                    .codes = Codes{words, Codes::Packing::AlongRows, static_cast<int>(bits)},
                    .scales = scales,
                    .biases = module.take("biases", groups),
                    .groupColumns = groupLength},
                   withColumns(words.shape(), columns), {"MLX", fmt::format("qint{}", bits)});
}

} // namespace

Scheme mlxScheme() {
    return {"weight",
            {"mlx"},
            [](const Module& module) {
                return module.has("weight", Scalar::UInt32) && (module.has("scales") || module.has("biases"));
            },
            decodeMlx};
}

} // namespace loupe::quantized
