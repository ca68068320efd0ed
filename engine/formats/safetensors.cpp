#include "engine/formats/format.h"
#include "engine/formats/json.h"
#include "engine/formats/safetensors_types.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/tensor/small_floats.h"
#include "engine/tensor/sources/decoded_source.h"

#include <array>

namespace loupe {
namespace {

constexpr std::int64_t lengthBytes = 8;

/// Two float4 values a byte, the low half first, as float32.
class Float4Source : public DecodedSource {
public:
    explicit Float4Source(SourcePtr packed) : DecodedSource(packed->size() * expansion), m_packed(std::move(packed)) {}

private:
    static constexpr std::int64_t expansion = 2 * sizeof(float);

    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        std::array<float, 16> values{};
        for (std::uint8_t bits = 0; bits < 16; ++bits)
            values[bits] = float4ToFloat(bits);
        Scratch scratch;
        const auto pairs = scratch.take<std::uint8_t>(std::ssize(out) / expansion);
        m_packed->read(offset / expansion, std::as_writable_bytes(pairs), job);
        for (std::size_t index = 0; index < pairs.size(); ++index)
            store(&out[index * expansion], std::array{values[pairs[index] & 15], values[pairs[index] >> 4]});
    }

    SourcePtr m_packed;
};

struct Record {
    std::string_view name;
    simdjson::dom::element fields;
    Range data;
};

Record readRecord(std::string_view name, simdjson::dom::element fields) {
    try {
        const Shape offsets = requireSizes(fields, "data_offsets");
        if (offsets.size() != 2 || offsets[0] > offsets[1])
            fail("its \"data_offsets\" are not a start and an end");
        return {name, fields, {offsets[0], offsets[1]}};
    } catch (const Error& error) {
        throw error.in(phrase("tensor {}", quote(name)));
    }
}

void describe(TensorEntry& entry, const Record& record, const SourcePtr& data) {
    const std::string_view tag = requireText(record.fields, "dtype");
    const auto known = std::ranges::find(safetensorsTypes, tag, &SafetensorsType::tag);
    entry.dtype = known != safetensorsTypes.end() ? known->name : elided(tag, 32);
    entry.bytes = record.data.size();
    Shape shape = requireSizes(record.fields, "shape");
    const std::int64_t count = elementCount(shape);
    entry.shape = shape;

    const bool float4 = tag == "F4";
    const std::optional<DType> type = known != safetensorsTypes.end() ? DType::named(known->name) : std::nullopt;
    if (!type && !float4)
        fail("its type {} cannot be decoded", quote(tag));
    if (type ? checkedMultiply(count, type->size()) != entry.bytes : count != 2 * entry.bytes)
        fail("its shape of {} elements does not fit its {} bytes of data", grouped(count), grouped(entry.bytes));

    SourcePtr bytes = subSource(data, record.data.begin, entry.bytes);
    if (type)
        entry = TensorEntry::plain(Tensor::over(std::move(bytes), *type, std::move(shape)));
    else
        entry.values = Tensor::over(std::make_shared<Float4Source>(bytes), Scalar::Float32, std::move(shape));
}

Collection readSafetensors(const Input& input) {
    const SourcePtr& source = input.source();
    const auto headerBytes = load<std::uint64_t>(input.head().data());
    limits::requireHeaderBytes(headerBytes);
    const std::int64_t dataStart = lengthBytes + checkedSize(headerBytes);
    const JsonDocument header(*source, {lengthBytes, dataStart}, translated("its header"), input.job());

    Collection file;
    std::vector<Record> records;
    for (const auto [name, value] : header.root()) {
        if (name != "__metadata__") {
            records.push_back(readRecord(name, value));
            limits::requireTensorCount(std::ssize(records));
        } else if (simdjson::dom::object metadata; value.get(metadata) == simdjson::SUCCESS) {
            for (const auto [key, text] : metadata)
                file.addMetadata(key, jsonToText(text));
        }
    }
    std::ranges::stable_sort(records, {}, [](const Record& r) { return std::pair(r.data.begin, r.data.end); });

    std::int64_t dataBytes = 0;
    for (const Record& record : records)
        dataBytes = std::max(dataBytes, record.data.end);
    const SourcePtr data = subSource(source, dataStart, dataBytes);

    file.strayBytes = dataBytes;
    file.trailingBytes = source->size() - dataStart - dataBytes;
    file.tensors.reserve(records.size());
    std::int64_t claimed = 0;
    for (const Record& record : records) {
        input.job().throwIfCancelled();
        file.add(TensorEntry::guarded(std::string(record.name), [&](TensorEntry& entry) {
            describe(entry, record, data);
            if (record.data.begin < claimed && !record.data.empty())
                fail("its data overlaps that of another tensor, which the format forbids");
        }));
        file.strayBytes -= std::max<std::int64_t>(record.data.end - std::max(record.data.begin, claimed), 0);
        claimed = std::max(claimed, record.data.end);
    }
    return file;
}

bool isSafetensors(const Input& input) {
    // There is no signature: only a length, whose high bytes are zero as they never are in text, and then JSON.
    const std::string_view head = input.head();
    return std::ssize(head) > lengthBytes && head[lengthBytes - 1] == '\0' &&
           withoutLeadingBlanks(head.substr(lengthBytes)).starts_with('{');
}

} // namespace

Format safetensorsFormat() {
    return {.id = "safetensors",
            .extensions = {"safetensors", "sft"},
            .recognises = isSafetensors,
            .readIndex = readSafetensors};
}

} // namespace loupe
