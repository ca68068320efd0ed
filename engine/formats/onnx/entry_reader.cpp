#include "engine/formats/onnx/entry_reader.h"

#include "engine/formats/companion.h"
#include "engine/formats/onnx/model.h"
#include "engine/formats/text_tensor.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <charconv>
#include <mutex>

namespace loupe::onnx {
namespace {

constexpr std::int64_t stringType = 8;
constexpr std::int64_t uint4Type = 21;
constexpr std::int64_t int4Type = 22;
constexpr std::int64_t float4Type = 23;

/// Values that are stored as varints, or in several pieces. Where one of them lies cannot be told without reading all
/// before it, so they are decoded together, when first needed.
class UnpackedSource final : public Source {
public:
    UnpackedSource(SourcePtr file, std::vector<Range> pieces, std::int64_t varintSize, std::int64_t size)
        : Source(size), m_file(std::move(file)), m_pieces(std::move(pieces)), m_varintSize(varintSize) {}

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        if (std::ssize(m_bytes) != size())
            m_bytes = decoded(job);
        std::memcpy(out.data(), m_bytes.data() + offset, out.size());
    }

    std::string decoded(const Job& job) const {
        ByteCursor cursor(m_file, job);
        std::string bytes;
        for (const Range& piece : m_pieces) {
            if (cursor.seek(piece.begin); m_varintSize == 0)
                bytes += cursor.text(piece.size());
            while (cursor.position() < piece.end && std::ssize(bytes) <= size()) {
                const std::uint64_t value = protobuf::readVarint(cursor);
                bytes.append(reinterpret_cast<const char*>(&value), m_varintSize);
            }
        }
        if (std::ssize(bytes) != size())
            fail("the number of its values does not match its shape");
        return bytes;
    }

    SourcePtr m_file;
    std::vector<Range> m_pieces;
    std::int64_t m_varintSize; ///< Of each once it is decoded. 0 if the pieces hold plain bytes.
    mutable std::mutex m_mutex;
    mutable std::string m_bytes;
};

/// Two elements to a byte, the first in its low half. Each becomes a byte: float8_e4m3fn holds every float4 exactly.
class NibbleSource final : public Source {
public:
    NibbleSource(SourcePtr packed, std::int64_t count, std::int64_t type)
        : Source(count), m_packed(std::move(packed)), m_type(type) {}

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        constexpr std::array<int, 8> float8s = {0x00, 0x30, 0x38, 0x3c, 0x40, 0x44, 0x48, 0x4c};
        const std::string packed = m_packed->readText({offset / 2, (offset + std::ssize(out) + 1) / 2}, job);
        for (std::int64_t at = offset % 2; std::byte & element : out) {
            const int bits = packed[at / 2] >> (at % 2 * 4) & 15;
            element = static_cast<std::byte>(m_type == float4Type ? (bits & 8) << 4 | float8s[bits & 7]
                                             : m_type == int4Type ? (bits ^ 8) - 8
                                                                  : bits);
            ++at;
        }
    }

    SourcePtr m_packed;
    std::int64_t m_type;
};

std::int64_t countIn(const std::map<std::string, std::string>& external, const std::string& key,
                     std::int64_t fallback) {
    const auto found = external.find(key);
    if (found == external.end())
        return fallback;
    const std::string& text = found->second;
    std::int64_t count = -1;
    if (std::from_chars(text.data(), text.data() + text.size(), count).ptr != text.data() + text.size() || count < 0)
        fail("the {} of its external data, {}, is no count of bytes", key, quote(text));
    return checkedMagnitude(count);
}

} // namespace

std::string_view typeName(std::int64_t type) {
    constexpr auto names = std::to_array<std::string_view>({"",
                                                            "float32",
                                                            "uint8",
                                                            "int8",
                                                            "uint16",
                                                            "int16",
                                                            "int32",
                                                            "int64",
                                                            "string",
                                                            "bool",
                                                            "float16",
                                                            "float64",
                                                            "uint32",
                                                            "uint64",
                                                            "complex64",
                                                            "complex128",
                                                            "bfloat16",
                                                            "float8_e4m3fn",
                                                            "float8_e4m3fnuz",
                                                            "float8_e5m2",
                                                            "float8_e5m2fnuz",
                                                            "uint4",
                                                            "int4",
                                                            "float4_e2m1fn",
                                                            "float8_e8m0fnu"});
    return type > 0 && type < std::ssize(names) ? names[type] : "";
}

std::optional<Scalar> scalarOf(std::int64_t type) {
    const auto named = type == stringType || typeName(type).empty() ? std::nullopt : DType::named(typeName(type));
    return named ? std::optional(named->scalar()) : std::nullopt;
}

struct EntryReader::Fields {
    std::string name;
    Shape shape;
    std::int64_t type = 0;
    std::optional<Range> raw;
    std::vector<Range> pieces;
    bool piecesAreVarints = false;
    bool isExternal = false;
    std::map<std::string, std::string> external;

    explicit Fields(Message message) {
        while (message.next()) {
            switch (message.number()) {
            case 1:
                message.appendTo(shape);
                limits::requireRank(std::ssize(shape));
                break;
            case 2: type = message.integer(); break;
            case 5:
            case 7:
            case 11: piecesAreVarints = true; [[fallthrough]];
            case 4:
            case 6:
            case 10: pieces.push_back(message.payload()); break;
            case 8: name = message.text(); break;
            case 9: raw = message.bytes(); break;
            case 13: external.insert(entryOf(message.message())); break;
            case 14: isExternal = message.integer() == 1; break;
            default: break;
            }
        }
    }
};

SourcePtr EntryReader::externalData(const Fields& fields, std::int64_t bytes, TensorEntry& entry) {
    if (!fields.external.contains("location"))
        fail("its data is external, but has no location");
    const std::string& location = fields.external.at("location");
    if (!m_externalFiles.contains(location))
        m_externalFiles[location] = m_file->origins.emplace_back(openCompanion(*m_input->origin(), location));
    entry.origin = m_externalFiles.at(location);
    try {
        return subSource(entry.origin, countIn(fields.external, "offset", 0),
                         countIn(fields.external, "length", bytes));
    } catch (const Error& error) {
        throw error.in(quote(location));
    }
}

SourcePtr EntryReader::storedData(const Fields& fields, std::int64_t wordSize, std::int64_t bytes, TensorEntry& entry) {
    SourcePtr data;
    if (fields.isExternal) {
        data = externalData(fields, bytes, entry);
    } else if (fields.raw || (fields.pieces.size() == 1 && !fields.piecesAreVarints)) {
        const Range range = fields.raw ? *fields.raw : fields.pieces.front();
        data = subSource(m_input->source(), range.begin, range.size());
    } else {
        std::int64_t stored = 0;
        for (const Range& piece : fields.pieces)
            stored += piece.size();
        if (stored < bytes / wordSize)
            fail("it has fewer values than its shape needs");
        data = std::make_shared<UnpackedSource>(m_input->source(), fields.pieces,
                                                fields.piecesAreVarints ? wordSize : 0, bytes);
    }
    if (data->size() != bytes)
        fail("it has {} bytes of data, and its shape needs {}", grouped(data->size()), grouped(bytes));
    return data;
}

Tensor EntryReader::texts(const Fields& fields) const {
    if (std::ssize(fields.pieces) != elementCount(fields.shape))
        fail("the number of its values does not match its shape");
    std::vector<std::string> values;
    ByteCursor cursor(m_input->source(), m_input->job());
    std::int64_t bytes = 0;
    for (const Range& piece : fields.pieces) {
        limits::requireTextBytes(bytes += piece.size());
        cursor.seek(piece.begin);
        values.push_back(cursor.text(piece.size()));
    }
    return textTensor(values, fields.shape);
}

TensorEntry EntryReader::read(Message message) {
    const Fields fields(message);
    return TensorEntry::guarded(fields.name, [&](TensorEntry& entry) {
        entry.dtype = typeName(fields.type);
        const std::int64_t count = elementCount(fields.shape);
        entry.shape = fields.shape;
        if (fields.type == stringType) {
            entry = TensorEntry::plain(texts(fields));
        } else if (fields.type >= uint4Type && fields.type <= float4Type) {
            entry.bytes = divideRoundingUp(count, 2);
            const Scalar type = fields.type == float4Type ? Scalar::Float8E4M3FN
                                : fields.type == int4Type ? Scalar::Int8
                                                          : Scalar::UInt8;
            entry.values = Tensor::over(
                std::make_shared<NibbleSource>(storedData(fields, 1, entry.bytes, entry), count, fields.type), type,
                fields.shape);
        } else if (const auto type = scalarOf(fields.type)) {
            entry.bytes = checkedMultiply(count, sizeOf(*type));
            entry.values = entry.stored =
                Tensor::over(storedData(fields, DType(*type).wordSize(), entry.bytes, entry), *type, fields.shape);
        } else {
            fail("its element type, number {}, is unknown", fields.type);
        }
    });
}

} // namespace loupe::onnx
