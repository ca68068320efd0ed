#include "engine/formats/quantized/scheme.h"
#include "engine/platform/text.h"

namespace loupe::quantized {
namespace {

constexpr std::int64_t codesInWord = 8;

TensorEntry decodeAwq(Module& module) {
    constexpr CodeOrder evenFirst = {0, 4, 1, 5, 2, 6, 3, 7};
    if (const std::string version = module.settings().text("version"); !version.empty() && version != "gemm")
        fail("of the versions of AWQ only GEMM is known, and it is {}", quote(version));
    const Tensor& words = module.takeMatrix("qweight", Scalar::Int32);
    const std::int64_t inputs = words.shape()[0];
    const std::int64_t outputs = words.shape().back() * codesInWord;
    const Tensor& zeros = module.takeMatrix("qzeros", Scalar::Int32);
    const std::int64_t groups = zeros.shape()[0];
    if (words.rank() != 2 || zeros.shape() != Shape{groups, outputs / codesInWord})
        fail("its codes and zero points do not have the shapes of AWQ");
    return entryOf({.rows = inputs,
                    .columns = outputs,
                    .codes = Codes{words, Codes::Packing::AlongRows, 4, evenFirst},
                    .scales = module.take("scales", {groups, outputs}),
                    .zeroPoints = unpacked({zeros, Codes::Packing::AlongRows, 4, evenFirst}, groups, outputs),
                    .groupRows = module.groupLength(inputs, groups)},
                   {inputs, outputs}, {"AWQ", "qint4", true});
}

/// GPTQ has the same names, and packs the other axis.
bool isAwq(const Module& module) {
    return module.settings().method() == "awq" ||
           (module.columnsOf("scales") > 0 && module.columnsOf("scales") == codesInWord * module.columnsOf("qweight"));
}

} // namespace

Scheme awqScheme() {
    return {"qweight", {"awq"}, isAwq, decodeAwq};
}

} // namespace loupe::quantized
