// The integers of compressed-tensors, packed in 32-bit words.

#include "engine/formats/quantized/scheme.h"
#include "engine/platform/checked.h"

namespace loupe::quantized {
namespace {

/// Each config group may have its own, so it is the one that gives the packed rows their length.
int packedBits(const Module& module, std::int64_t columns, std::int64_t words) {
    const std::vector<simdjson::dom::element> stated = module.settings().ofWeights("num_bits");
    std::vector<int> fitting;
    for (int bits = 1; bits <= 8; ++bits)
        if (divideRoundingUp(checkedMultiply(columns, bits), 32) == words &&
            (stated.empty() || std::ranges::any_of(stated, [&](const auto& each) { return sizeIn(each) == bits; })))
            fitting.push_back(bits);
    if (fitting.size() != 1)
        fail("no one width of codes puts {} of them in {} words", columns, words);
    return fitting.front();
}

TensorEntry decodePacked(Module& module) {
    const Tensor& words = module.takeMatrix("weight_packed", Scalar::Int32);
    const Tensor& stated = module.take("weight_shape", {2});
    const std::vector<Element> lengths = TensorReader(stated, module.job()).elements(stated.layout());
    const auto* columns = std::get_if<std::int64_t>(&lengths[1]);
    const std::int64_t rows = words.shape()[0];
    if (!columns || *columns <= 0 || words.rank() != 2 || lengths[0] != Element(rows))
        fail("its weight_shape does not fit its codes");
    const int bits = packedBits(module, *columns, words.shape()[1]);
    const Tensor& scales = module.take("weight_scale");
    const std::int64_t groups = scales.count() == 1 ? 1 : scales.count() / rows;
    Encoding encoding{.rows = rows,
                      .columns = *columns,
                      .codes = Codes{words, Codes::Packing::AlongRows, bits},
                      .scales = scales,
                      .groupRows = scales.count() == 1 ? rows : 1,
                      .groupColumns = module.groupLength(*columns, std::max<std::int64_t>(groups, 1)),
                      .groupOfColumn = module.takeIfThere("weight_g_idx", {*columns}),
                      .zero = static_cast<float>(1 << (bits - 1))};
    if (module.has("weight_zero_point", Scalar::Int32)) {
        const Tensor& zeros = module.take("weight_zero_point", {divideRoundingUp(rows * bits, 32), groups});
        encoding.zeroPoints = unpacked({zeros, Codes::Packing::DownColumns, bits}, rows, groups);
        encoding.zero = 0;
    } else if (module.has("weight_zero_point")) { // Those that are not packed have signs.
        encoding.zeroPoints = module.take("weight_zero_point", scales.shape());
    } else if (const auto flags = module.settings().ofWeights("symmetric");
               !flags.empty() &&
               std::ranges::all_of(flags, [](const auto& each) { return jsonToText(each) == "false"; })) {
        module.take("weight_zero_point");
    }
    return entryOf(encoding, {rows, *columns}, {"compressed-tensors", fmt::format("qint{}", bits)});
}

} // namespace

Scheme packedScheme() {
    return {"weight_packed",
            {"compressed-tensors"},
            [](const Module& module) { return module.has("weight_packed", Scalar::Int32); },
            decodePacked};
}

} // namespace loupe::quantized
