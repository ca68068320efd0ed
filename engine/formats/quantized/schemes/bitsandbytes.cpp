#include "engine/formats/quantized/scheme.h"
#include "engine/platform/limits.h"

namespace loupe::quantized {
namespace {

TensorEntry decodeRowwiseInt8(Module& module) {
    const Tensor& codes = module.takeMatrix("weight", Scalar::Int8);
    if (module.has("weight_format") && module.takeNumber("weight_format") != 0)
        fail("its codes are laid out in tiles for one kind of GPU");
    return entryOf({.rows = rowsOf(codes.shape()),
                    .columns = codes.shape().back(),
                    .codes = Codes{codes},
                    .scales = module.take("SCB", {rowsOf(codes.shape())}),
                    .groupColumns = codes.shape().back(),
                    .factor = 1.0F / 127},
                   codes.shape(), {"bitsandbytes", "qint8"});
}

/// With double quantization, the scales are codes themselves.
Tensor absoluteMaxima(Module& module, simdjson::dom::element state) {
    const Tensor& stored = module.take("weight.absmax");
    if (stored.scalar() != Scalar::UInt8)
        return stored;
    double offset = 0;
    if (state["nested_offset"].get(offset) != simdjson::SUCCESS)
        fail("its quant_state has no nested_offset");
    return decode(
        {.rows = 1,
         .columns = stored.count(),
         .codes = Codes{stored, Codes::Packing::AlongRows, 8, lowestFirst, module.take("weight.nested_quant_map")},
         .scales = module.take("weight.nested_absmax"),
         .groupColumns = sizeIn(state["nested_blocksize"]),
         .offset = static_cast<float>(offset)},
        {stored.count()});
}

TensorEntry decodeFourBits(Module& module) {
    constexpr CodeOrder highHalfFirst = {1, 0, 3, 2, 5, 4, 7, 6};
    const std::string type = module.has("weight.quant_state.bitsandbytes__fp4") ? "fp4" : "nf4";
    const Tensor& text = module.take("weight.quant_state.bitsandbytes__" + type);
    limits::requireNameBytes(text.bytes());
    std::string json(text.bytes(), '\0');
    TensorReader(text, module.job()).read(text.layout(), std::as_writable_bytes(std::span(json)));
    const JsonDocument state(*memorySource(json), {0, std::ssize(json)}, translated("its quant_state"), module.job());
    const Shape shape = requireSizes(state.element(), "shape");
    limits::requireRank(std::ssize(shape));
    return entryOf({.rows = 1, // Blocks run on from one row into the next.
                    .columns = elementCount(shape),
                    .codes = Codes{module.take("weight"), Codes::Packing::AlongRows, 4, highHalfFirst,
                                   module.take("weight.quant_map")},
                    .scales = absoluteMaxima(module, state.element()),
                    .groupColumns = sizeIn(state.element()["blocksize"])},
                   shape, {"bitsandbytes", type});
}

} // namespace

Scheme bitsAndBytes8Scheme() {
    return {"weight",
            {"bitsandbytes"},
            [](const Module& module) { return module.has("SCB") || module.has("weight_format"); },
            decodeRowwiseInt8};
}

Scheme bitsAndBytes4Scheme() {
    return {"weight",
            {"bitsandbytes"},
            [](const Module& module) { return module.has("weight.absmax") || module.has("weight.quant_map"); },
            decodeFourBits};
}

} // namespace loupe::quantized
