#include "engine/ops/products.h"
#include "engine/ops/windows.h"
#include "engine/platform/checked.h"
#include "engine/script/libraries/tfjs/tfjs.h"
#include "engine/script/values/dict.h"

namespace loupe::script::tfjs {
namespace {

using enum Alias;
using ops::Function;

/// Images [N, H, W, C] or [H, W, C], in the order that the ops take.
class Images {
public:
    explicit Images(const Tensor& x) : m_single(x.rank() == 3), m_planes(m_single ? ops::unsqueeze(x, 0) : x) {
        if (m_planes.rank() != 4)
            fail("images need 3 axes, or 4 with a batch, not the shape {}", ops::tupleText(x.shape()));
        m_planes = ops::permute(m_planes, {0, 3, 1, 2});
    }

    const Tensor& planes() const { return m_planes; }

    /// A result, in the order that the images came in.
    Tensor like(const Tensor& planes, Scalar type) const {
        const Tensor pixels = ops::permute(planes, {0, 2, 3, 1});
        return ops::copy(m_single ? ops::select(pixels, 0, 0) : pixels, type);
    }

private:
    bool m_single;
    Tensor m_planes;
};

Index pairOf(const Argument& argument) {
    const Index numbers = argument.integers();
    if (numbers.empty() || numbers.size() > 2 || std::ranges::min(numbers) < 1)
        fail("{} must be one positive number or two", argument.name);
    return {checkedMagnitude(numbers.front()), checkedMagnitude(numbers.back())};
}

void setPadding(kernel::WindowAxis& window, const Call& call, int axis, std::int64_t length) {
    const Argument pad = call["pad"];
    if (stringOf(pad.value)) {
        const std::int64_t span = (divideRoundingUp(length, window.stride) - 1) * window.stride + window.reach();
        const std::int64_t total =
            pad.choice({"valid", "same"}) == "same" ? std::max<std::int64_t>(span - length, 0) : 0;
        window.before = total / 2;
        window.after = total - window.before;
        return;
    }
    const Index pair =
        pad.value.isNumber()
            ? Index{pad.integer()}
            : Argument{pad.object<Sequence>(translatable("a word, a number or pairs")).item(axis + 1), "pad", &rules}
                  .integers();
    if (pair.empty())
        fail("pad must hold a pair for each axis");
    window.before = checkedMagnitude(pair.front());
    window.after = checkedMagnitude(pair.back());
    if (call.has("dimRoundingMode")) {
        const std::string_view mode = call["dimRoundingMode"].choice({"floor", "round", "ceil"});
        window.after += mode == "ceil" ? window.stride - 1 : mode == "round" ? window.stride / 2 : 0;
    }
}

ops::Window windowOf(const Call& call, const Images& images, const Index& size) {
    const Index strides = pairOf(call["strides"]);
    const Index dilations = call.has("dilations") ? pairOf(call["dilations"]) : Index{1, 1};
    if (std::ranges::max(strides) > 1 && std::ranges::max(dilations) > 1)
        fail("either the strides or the dilations must be 1");
    ops::Window window;
    for (int axis = 0; axis < 2; ++axis) {
        checkedMultiply(size[axis], dilations[axis]);
        window[axis] = {size[axis], strides[axis], dilations[axis]};
        setPadding(window[axis], call, axis, images.planes().shape()[axis + 2]);
    }
    return window;
}

Tensor convolved(const Call& call) {
    const bool channelsFirst = call["dataFormat"].choice({"NHWC", "NCHW"}) == "NCHW";
    const Tensor x = tensorOfType(call[0], Scalar::Float32);
    const int last = ops::axisOf(-1, x.rank());
    const Axes channels = {channelsFirst ? ops::axisOf(-3, x.rank()) : last};
    const Images images(ops::moveAxes(x, channels, {last}));
    const Tensor filter = tensorOfType(call[1], Scalar::Float32);
    if (filter.rank() != 4)
        fail("filters need 4 axes, not the shape {}", ops::tupleText(filter.shape()));
    const Shape& shape = filter.shape();
    const bool depthwise = call.binding().name != "conv2d";
    const Tensor filters =
        depthwise ? ops::reshape(ops::permute(filter, {2, 3, 0, 1}), {shape[2] * shape[3], 1, shape[0], shape[1]})
                  : ops::permute(filter, {3, 2, 0, 1});
    const Tensor planes = ops::convolve(images.planes(), filters, windowOf(call, images, {shape[0], shape[1]}),
                                        depthwise ? shape[2] : 1, Scalar::Float32);
    return ops::contiguous(ops::moveAxes(images.like(planes, Scalar::Float32), {last}, channels), Scalar::Float32);
}

ops::Pooled pooled(const Call& call, const Images& images, ops::Pooling pooling) {
    return ops::pool(images.planes(), pooling, windowOf(call, images, pairOf(call["filterSize"])));
}

Value maxPoolWithArgmax(const Call& call) {
    const Images images(call.self());
    const Shape& shape = images.planes().shape();
    const auto [values, positions] = pooled(call, images, ops::Pooling::Max);
    const auto add = [&, &sums = positions](const Tensor& starts, const Shape& along) {
        ops::mapInto(sums, Function::Add, Scalar::Int64, {sums, ops::reshape(starts, along)});
    };
    ops::mapInto(positions, Function::Multiply, Scalar::Int64, {positions, ops::scalar(shape[1])});
    add(ops::sequence(Scalar::Int64, shape[1]), {shape[1], 1, 1});
    if (call["includeBatchInIndex"].flag())
        add(ops::sequence(Scalar::Int64, shape[0], 0, shape[1] * shape[2] * shape[3]), {shape[0], 1, 1, 1});
    return make<Record>(Record::Fields{{"result", call.give(images.like(values, values.scalar()))},
                                       {"indexes", call.give(images.like(positions, Scalar::Int32))}});
}

Tensor matMul(const Call& call) {
    const auto matrices = [&](int position) {
        const Tensor x = call[position].tensor();
        if (x.rank() < 2)
            fail("{} needs at least 2 axes, not {}", call[position].name, x.rank());
        return call[position + 2].flag() ? ops::swapAxes(x, x.rank() - 2, x.rank() - 1) : x;
    };
    const Tensor a = matrices(0);
    const Tensor b = matrices(1);
    return ops::matmul(a, b, commonType({a, b}));
}

} // namespace

void addNetworks(BindingTable& table) {
    const Section both = section(table);
    both.add("matMul(a, b, transposeA=False, transposeB=False)", Computed, "The matrix product.", matMul);
    constexpr std::string_view parameters =
        "(x, filter, strides, pad, dataFormat='NHWC', dilations=1, dimRoundingMode=None)";
    both.add(fmt::format("conv2d{}", parameters), Computed, "Images [N, H, W, C] correlated with filters [h, w, C, O].",
             convolved);
    both.add(fmt::format("depthwiseConv2d{}", parameters), Computed,
             "Each channel correlated with its own filters [h, w, C, M].", convolved);
    both.add("maxPool(x, filterSize, strides, pad, dimRoundingMode=None)", Computed, "The largest of each window.",
             [](Call& call) {
                 const Images images(call.self());
                 return images.like(pooled(call, images, ops::Pooling::Max).values, images.planes().scalar());
             });
    both.add("avgPool(x, filterSize, strides, pad, dimRoundingMode=None)", Computed,
             "The mean of each window, without its padding.", [](Call& call) {
                 const Images images(tensorOfType(call[0], Scalar::Float32));
                 return images.like(pooled(call, images, ops::Pooling::AverageOfImage).values, Scalar::Float32);
             });
    both.under("tf").add("maxPoolWithArgmax(x, filterSize, strides, pad, includeBatchInIndex=False)", Computed,
                         "The largest of each window, and where it is in the flat image.", maxPoolWithArgmax);
}

} // namespace loupe::script::tfjs
