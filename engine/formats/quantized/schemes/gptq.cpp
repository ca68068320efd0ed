#include "engine/formats/quantized/scheme.h"
#include "engine/platform/checked.h"
#include "engine/platform/text.h"

namespace loupe::quantized {
namespace {

/// The first format stores each zero point less one, and nothing in the tensors tells which format it is.
float addedToZeroPoints(const Settings& settings) {
    settings.require(translated("GPTQ has two formats that differ only in their zero points"));
    const std::string stated = settings.text("checkpoint_format");
    const std::string format = stated.empty() ? settings.text("format") : stated;
    if (!format.empty() && format != "gptq" && format != "gptq_v2")
        fail("its checkpoint_format, {}, is not known", quote(format));
    return format == "gptq_v2" ? 0 : 1;
}

TensorEntry decodeGptq(Module& module) {
    const float added = addedToZeroPoints(module.settings());
    const Tensor& words = module.takeMatrix("qweight", Scalar::Int32);
    const Tensor& zeros = module.takeMatrix("qzeros", Scalar::Int32);
    const std::int64_t outputs = words.shape().back();
    const std::int64_t groups = zeros.shape()[0];
    // A model may give some modules other bits than its settings do.
    const std::optional<Tensor> index = module.has("g_idx") ? std::optional(module.take("g_idx")) : std::nullopt;
    const std::int64_t bits = index ? words.shape()[0] * 32 / index->count() : zeros.shape()[1] * 32 / outputs;
    if (words.rank() != 2 || bits < 1 || bits > 8 ||
        zeros.shape() != Shape{groups, divideRoundingUp(outputs * bits, 32)})
        fail("its codes and zero points do not have the shapes of GPTQ");
    if (!index && module.settings().text("desc_act") == "true")
        module.take("g_idx");
    const std::int64_t inputs = index ? index->count() : words.shape()[0] * 32 / bits;
    const std::int64_t stated = sizeIn(module.settings().require({})["group_size"]);
    const bool fits = stated > 0 && divideRoundingUp(inputs, stated) == groups;
    return entryOf({.rows = inputs,
                    .columns = outputs,
                    .codes = Codes{words, Codes::Packing::DownColumns, static_cast<int>(bits)},
                    .scales = module.take("scales", {groups, outputs}),
                    .zeroPoints = unpacked({zeros, Codes::Packing::AlongRows, static_cast<int>(bits)}, groups, outputs),
                    .groupRows = index && !fits ? divideRoundingUp(inputs, groups) : module.groupLength(inputs, groups),
                    .groupOfRow = index,
                    .zero = added},
                   {inputs, outputs}, {"GPTQ", fmt::format("qint{}", bits), true});
}

} // namespace

Scheme gptqScheme() {
    return {"qweight", {"gptq"}, [](const Module& module) { return module.has("qzeros"); }, decodeGptq};
}

} // namespace loupe::quantized
