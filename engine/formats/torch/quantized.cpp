#include "engine/formats/torch/quantized.h"

#include "engine/platform/checked.h"
#include "engine/tensor/sources/decoded_source.h"

namespace loupe {
namespace {

constexpr std::int64_t floatBytes = sizeof(float);

/// Decodes every element within a tensor's extent in the order of the storage, so that its strides still apply.
class DequantizedSource : public DecodedSource {
public:
    DequantizedSource(const Tensor& stored, AffineQuantization quantization, std::int64_t elementsPerChannel)
        : DecodedSource(checkedMultiply(stored.extent().size() / stored.type().size(), floatBytes)), m_stored(stored),
          m_quantization(std::move(quantization)), m_elementsPerChannel(elementsPerChannel) {}

private:
    static std::vector<float> floatsOf(const Tensor& tensor, const Job& job) {
        std::vector<float> values;
        for (const Element& element : TensorReader(tensor, job).elements(tensor.layout()))
            values.push_back(static_cast<float>(toDouble(element)));
        return values;
    }

    template <typename Stored>
    void decodeAs(const std::byte* stored, std::int64_t first, Bytes out, const Job& job) const {
        const std::vector<float> scales = floatsOf(m_quantization.scales, job);
        const std::vector<float> zeroPoints = floatsOf(m_quantization.zeroPoints, job);
        const std::int64_t count = std::ssize(out) / floatBytes;
        for (std::int64_t index = 0; index < count;) {
            const std::int64_t run = (first + index) / m_elementsPerChannel;
            const float scale = scales[run % std::ssize(scales)];
            const float zero = zeroPoints[run % std::ssize(scales)];
            for (const std::int64_t end = std::min(count, (run + 1) * m_elementsPerChannel - first); index < end;
                 ++index) {
                const auto level = static_cast<float>(load<Stored>(stored + index * sizeof(Stored)));
                store(&out[index * floatBytes], (level - zero) * scale);
            }
        }
    }

    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        const std::int64_t itemSize = m_stored.type().size();
        const std::int64_t first = offset / floatBytes;
        const Layout run =
            Layout::rowMajor({std::ssize(out) / floatBytes}, itemSize, m_stored.layout().offset + first * itemSize);
        Scratch scratch;
        const std::byte* stored = TensorReader(m_stored, job).read(run, scratch).data();
        switch (m_stored.type().scalar()) {
        case Scalar::Int8: decodeAs<std::int8_t>(stored, first, out, job); break;
        case Scalar::UInt8: decodeAs<std::uint8_t>(stored, first, out, job); break;
        case Scalar::Int16: decodeAs<std::int16_t>(stored, first, out, job); break;
        case Scalar::Int64: decodeAs<std::int64_t>(stored, first, out, job); break;
        default: decodeAs<std::int32_t>(stored, first, out, job);
        }
    }

    Tensor m_stored;
    AffineQuantization m_quantization;
    std::int64_t m_elementsPerChannel;
};

} // namespace

Tensor dequantized(const Tensor& stored, AffineQuantization quantization) {
    const Scalar scalar = stored.type().scalar();
    if (scalar < Scalar::Int8 || scalar > Scalar::UInt8)
        fail("it is quantized, yet stored as {}", stored.type().name());
    const std::int64_t itemSize = stored.type().size();
    Layout layout = stored.layout();

    std::int64_t channels = 1;
    std::int64_t elementsPerChannel = largestSize;
    if (const std::optional<int> axis = quantization.axis) {
        if (*axis < 0 || *axis >= layout.rank())
            fail("it is quantized along axis {}, which it does not have", *axis);
        if (stored.count() * itemSize != stored.extent().size() || !StorageOrder(layout).layout().isRowMajor(itemSize))
            fail("it is quantized per channel and is not dense in its storage");
        channels = layout.shape[*axis];
        if (channels > 1)
            elementsPerChannel = layout.strides[*axis] / itemSize;
    }
    if (quantization.scales.count() != channels || quantization.zeroPoints.count() != channels)
        fail("it has {} scales and {} zero points for {} channels", quantization.scales.count(),
             quantization.zeroPoints.count(), channels);

    layout.offset = 0;
    for (std::int64_t& stride : layout.strides)
        stride = checkedMultiply(stride / itemSize, floatBytes);
    const auto source = std::make_shared<DequantizedSource>(stored, std::move(quantization), elementsPerChannel);
    return {Scalar::Float32, layout, std::make_shared<Storage>(Buffer(source))};
}

} // namespace loupe
