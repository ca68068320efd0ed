#include "engine/formats/format.h"
#include "engine/formats/tensorflow/flat_table.h"
#include "engine/formats/torch/quantized.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/tensor/sources/computed_source.h"

#include <array>

// The numbers of fields and types are those of TensorFlow Lite's schema.fbs.
namespace loupe {
namespace {

namespace field {
constexpr int subgraphs = 2, description = 3, buffers = 4, metadata = 6;
constexpr int tensors = 0;
constexpr int shape = 0, type = 1, buffer = 2, name = 3, quantization = 4, sparsity = 6, externalBuffer = 10;
constexpr int data = 0, offset = 1, size = 2;
constexpr int scales = 2, zeroPoints = 3, detailsType = 4, axis = 6;
constexpr int metadataName = 0, metadataBuffer = 1;
} // namespace field

constexpr auto liteTypes = std::to_array<std::string_view>(
    {"float32",   "float16", "int32",    "uint8",      "int64",  "string",        "bool",       "int16",
     "complex64", "int8",    "float64",  "complex128", "uint64", "resource",      "variant",    "uint32",
     "uint16",    "int4",    "bfloat16", "int2",       "uint4",  "float8_e4m3fn", "float8_e5m2"});

/// As int8, from integers of that many bits, the lowest first.
Tensor widenedIntegers(const SourcePtr& packed, int bits, bool isSigned, const Shape& shape) {
    const std::int64_t perByte = 8 / bits;
    packed->requireWithin(0, divideRoundingUp(elementCount(shape), perByte));
    return computedTensor(Scalar::Int8, shape, [=](std::int64_t first, Bytes out, const Job& job) {
        const std::int64_t skipped = first % perByte;
        Scratch scratch;
        const auto bytes = scratch.take<std::uint8_t>(divideRoundingUp(skipped + std::ssize(out), perByte));
        packed->read(first / perByte, std::as_writable_bytes(bytes), job);
        const int sign = isSigned ? 1 << (bits - 1) : 0;
        for (std::int64_t place = skipped; std::byte & value : out) {
            const int code = bytes[place * bits / 8] >> (place * bits % 8) & ((1 << bits) - 1);
            value = static_cast<std::byte>((code ^ sign) - sign);
            ++place;
        }
    });
}

class LiteReader {
public:
    explicit LiteReader(const Input& input)
        : m_input(input), m_image(input.source(), input.job()), m_model(m_image, m_image.follow(0)),
          m_buffers(m_model.tables(field::buffers)), m_storages(m_buffers.size()) {}

    Collection read() && {
        m_file.addMetadata("description", m_model.text(field::description));
        for (const FlatTable& subgraph : m_model.tables(field::subgraphs))
            for (const FlatTable& tensor : subgraph.tables(field::tensors))
                add(tensor);
        for (const FlatTable& note : m_model.tables(field::metadata))
            m_file.addMetadata(
                note.text(field::metadataName),
                phrase("<{} bytes>", storageOf(note.number<std::uint32_t>(field::metadataBuffer))->size()));
        for (std::uint32_t number = 0; number < m_buffers.size(); ++number)
            if (!m_storages[number])
                TensorEntry::guarded({}, [&](TensorEntry&) { m_file.strayBytes += storageOf(number)->size(); });
        return std::move(m_file);
    }

private:
    /// In a model of over 2 GB, the buffers lie after the FlatBuffer.
    const std::shared_ptr<Storage>& storageOf(std::uint32_t number) {
        if (number >= m_buffers.size())
            fail("it is damaged: it names buffer {}, which is not there", number);
        const FlatTable& buffer = m_buffers[number];
        if (const auto offset = buffer.number<std::uint64_t>(field::offset); !m_storages[number])
            m_storages[number] = std::make_shared<Storage>(
                Buffer(offset > 1 ? subSource(m_input.source(), checkedSize(offset),
                                              checkedSize(buffer.number<std::uint64_t>(field::size)))
                                  : buffer.elements(field::data, 1)));
        return m_storages[number];
    }

    void add(const FlatTable& tensor) {
        bool isActivation = false;
        TensorEntry added = TensorEntry::guarded(tensor.text(field::name), [&](TensorEntry& entry) {
            if (tensor.number<std::uint32_t>(field::externalBuffer) != 0)
                fail("its values lie in another file, which is not read");
            const std::shared_ptr<Storage>& storage = storageOf(tensor.number<std::uint32_t>(field::buffer));
            isActivation = storage->size() == 0;
            if (!isActivation)
                describe(entry, tensor, storage);
        });
        if (!isActivation)
            m_file.add(std::move(added));
    }

    Shape shapeOf(const FlatTable& tensor) const {
        const SourcePtr stored = tensor.elements(field::shape, sizeof(std::int32_t));
        limits::requireRank(stored->size() / 4);
        Shape shape;
        for (const std::string bytes = stored->readText({0, stored->size()}, m_input.job());
             4 * shape.size() < bytes.size();)
            shape.push_back(load<std::int32_t>(&bytes[4 * shape.size()]));
        elementCount(shape);
        return shape;
    }

    void describe(TensorEntry& entry, const FlatTable& tensor, const std::shared_ptr<Storage>& storage) const {
        const auto number = tensor.number<std::uint8_t>(field::type);
        const std::string name = number < liteTypes.size() ? std::string(liteTypes[number]) : std::to_string(number);
        const Shape shape = shapeOf(tensor);
        entry = {.dtype = name, .shape = shape, .bytes = storage->size()};
        if (tensor.has(field::sparsity))
            fail("it is in TensorFlow Lite's sparse encoding, which is not read");
        if (name == "int4" || name == "uint4" || name == "int2") {
            entry.values = widenedIntegers(StorageReader(storage, m_input.job()).uneditedSource(), name.back() - '0',
                                           name.front() == 'i', shape);
        } else if (const std::optional<DType> type = DType::named(name); type && type->typeClass() != TypeClass::Text) {
            entry = TensorEntry::plain(Tensor(*type, Layout::rowMajor(shape, type->size()), storage));
        } else {
            fail("its type {} cannot be decoded", quote(name));
        }
        if (const std::optional<FlatTable> quantization = tensor.table(field::quantization);
            quantization && entry.values)
            dequantize(entry, Tensor(*entry.values), *quantization);
    }

    static void dequantize(TensorEntry& entry, const Tensor& codes, const FlatTable& quantization) {
        if (quantization.number<std::uint8_t>(field::detailsType) != 0)
            fail("it is quantized by blocks or in a custom way, which is not read");
        const auto vector = [&](int number, Scalar type) {
            SourcePtr bytes = quantization.elements(number, sizeOf(type));
            const std::int64_t count = bytes->size() / sizeOf(type);
            return Tensor::over(std::move(bytes), type, {count});
        };
        const Tensor scales = vector(field::scales, Scalar::Float32);
        if (scales.count() == 0 || codes.type().typeClass() != TypeClass::Integer)
            return;
        Tensor zeroPoints = vector(field::zeroPoints, Scalar::Int64);
        if (zeroPoints.count() == 0)
            zeroPoints = Tensor::zeros(Scalar::Int64, {1});
        if (zeroPoints.count() == 1)
            zeroPoints = zeroPoints.viewAs(zeroPoints.layout().expanded(scales.shape()));
        // Older converters give the bias of a depthwise filter the filter's own axis.
        const int axis = codes.rank() == 1 ? 0 : quantization.number<std::int32_t>(field::axis);
        entry.dtype.insert(0, 1, 'q');
        entry.values =
            dequantized(codes, {scales, zeroPoints, scales.count() > 1 ? std::optional(axis) : std::nullopt});
        entry.scheme = scales.count() > 1 ? "TensorFlow Lite, per channel" : "TensorFlow Lite, per tensor";
        entry.parts = {{"codes", codes}, {"scales", scales}, {"zero points", zeroPoints}};
    }

    const Input& m_input;
    FlatImage m_image;
    FlatTable m_model;
    std::vector<FlatTable> m_buffers;
    std::vector<std::shared_ptr<Storage>> m_storages;
    Collection m_file;
};

} // namespace

Format tfliteFormat() {
    return {.id = "tflite",
            .extensions = {"tflite"},
            .recognises =
                [](const Input& input) { return input.head().size() >= 8 && input.head().substr(4, 4) == "TFL3"; },
            .readIndex = [](const Input& input) { return LiteReader(input).read(); }};
}

} // namespace loupe
