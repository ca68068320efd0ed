#include "engine/formats/format.h"
#include "engine/formats/jax/message_pack.h"
#include "engine/formats/numpy/numpy_type.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <map>

// What flax.serialization writes: nested maps, with each array as an extension that is MessagePack again.
namespace loupe {
namespace {

using namespace message_pack;

constexpr int arrayExtension = 1;
constexpr int complexExtension = 2;
constexpr int scalarExtension = 3;
constexpr std::string_view chunkedMark = "__msgpack_chunked_array__";

struct PackedArray {
    static PackedArray in(const SourcePtr& payload, const Job& job) {
        ByteCursor cursor(payload, job);
        PackedArray array;
        expect<List>(cursor);
        const std::int64_t rank = expect<List>(cursor).items;
        limits::requireRank(rank);
        while (std::ssize(array.shape) < rank)
            array.shape.push_back(expect<std::int64_t>(cursor));
        array.type = expect<std::string>(cursor);
        array.bytes = cursor.skip(expect<Blob>(cursor).size);
        return array;
    }

    void describe(TensorEntry& entry) const {
        const std::int64_t count = elementCount(shape);
        entry = {.dtype = validUtf8(elided(type, 32)), .shape = shape, .bytes = bytes->size()};
        const DType known = NumpyType::named(type).decodable();
        if (checkedMultiply(count, known.size()) != bytes->size())
            fail("its shape of {} elements does not fit its {} bytes of data", grouped(count), grouped(bytes->size()));
        entry = TensorEntry::plain(Tensor::over(bytes, known, shape));
    }

    Shape shape;
    std::string type;
    SourcePtr bytes;
};

std::string textOfToken(const Token& token) {
    const auto text = []<typename Kind>(const Kind& value) -> std::string {
        if constexpr (std::is_arithmetic_v<Kind>)
            return exactText(value);
        else if constexpr (std::is_same_v<Kind, std::string>)
            return value;
        else
            return "None";
    };
    return std::visit(text, token);
}

class FlaxReader {
public:
    explicit FlaxReader(const Input& input) : m_input(input), m_cursor(input.source(), input.job()) {}

    Collection read() && {
        visit({}, 0);
        m_file.trailingBytes = m_cursor.remaining();
        return std::move(m_file);
    }

private:
    void visit(const std::string& path, int depth) {
        limits::requireNesting(depth);
        limits::requireNameBytes(std::ssize(path));
        const auto visitChild = [&](const std::string& key) { visit(depth == 0 ? key : path + '.' + key, depth + 1); };
        const std::string name = depth == 0 ? m_input.stem() : path;
        const Token token = readToken(m_cursor);
        if (const Map* map = std::get_if<Map>(&token)) {
            for (std::int64_t entry = 0; entry < map->entries; ++entry) {
                const std::string key = readKey();
                if (entry == 0 && key == chunkedMark)
                    return addChunked(name, map->entries);
                visitChild(key);
            }
        } else if (const List* list = std::get_if<List>(&token)) {
            for (std::int64_t item = 0; item < list->items; ++item)
                visitChild(std::to_string(item));
        } else if (const Blob* blob = std::get_if<Blob>(&token)) {
            m_file.isNested = m_file.isNested || depth > 1;
            addBlob(name, blob->extension, m_cursor.skip(blob->size));
        } else {
            m_file.addOtherValue(name, textOfToken(token));
        }
    }

    std::string readKey() {
        const Token key = readToken(m_cursor);
        if (std::holds_alternative<Map>(key) || std::holds_alternative<List>(key) || std::holds_alternative<Blob>(key))
            fail("it is damaged: it has a value of the wrong kind before byte {}", m_cursor.position());
        return textOfToken(key);
    }

    void addBlob(const std::string& name, std::optional<int> extension, const SourcePtr& payload) {
        if (!extension || extension == complexExtension) {
            m_file.addOtherValue(name, phrase("<{} bytes>", payload->size()));
            if (payload->size() > limits::nameBytes)
                m_file.caveats.push_back({phrase("{} holds {} in a format of its own, which were not read", quote(name),
                                                 byteSize(payload->size())),
                                          true});
            return;
        }
        m_file.add(TensorEntry::guarded(name, [&](TensorEntry& entry) {
            if (extension != arrayExtension && extension != scalarExtension)
                fail("it is MessagePack's extension {}, which is not one of Flax's", *extension);
            PackedArray::in(payload, m_input.job()).describe(entry);
        }));
    }

    /// An array of over a gigabyte is a map of its shape and of flat chunks, each a map by position.
    void addChunked(const std::string& name, std::int64_t entries) {
        expect<bool>(m_cursor);
        std::map<std::string, std::int64_t, decltype(&naturalLess)> lengths(naturalLess);
        std::map<std::string, PackedArray, decltype(&naturalLess)> chunks(naturalLess);
        while (--entries > 0) {
            const bool isShape = readKey() == "shape";
            for (std::int64_t left = expect<Map>(m_cursor).entries; left > 0; --left) {
                const std::string position = readKey();
                if (isShape)
                    lengths[position] = expect<std::int64_t>(m_cursor);
                else
                    chunks[position] = PackedArray::in(m_cursor.skip(expect<Blob>(m_cursor).size), m_input.job());
            }
        }
        PackedArray whole;
        for (const auto& [position, length] : lengths)
            whole.shape.push_back(length);
        std::vector<SourcePtr> parts;
        for (const auto& [position, chunk] : chunks) {
            whole.type = chunk.type;
            parts.push_back(chunk.bytes);
        }
        whole.bytes = joinedSource(std::move(parts));
        m_file.add(TensorEntry::guarded(name, [&](TensorEntry& entry) { whole.describe(entry); }));
    }

    const Input& m_input;
    ByteCursor m_cursor;
    Collection m_file;
};

/// There is no signature: only a map whose first key is text, which nothing in UTF-8 starts like.
bool isFlax(const Input& input) {
    const std::string_view head = input.head();
    const auto byteAt = [&](std::size_t place) {
        return place < head.size() ? static_cast<std::uint8_t>(head[place]) : 0;
    };
    const int tag = byteAt(0);
    const int key = byteAt(tag == 0xde ? 3 : tag == 0xdf ? 5 : 1);
    const bool isMap = (tag > 0x80 && tag <= 0x8f) || ((tag == 0xde || tag == 0xdf) && byteAt(1) < 0x80);
    return (isMap && ((key >= 0xa0 && key <= 0xbf) || key == 0xd9)) ||
           (input.origin()->extension() == ".msgpack" && tag >= 0x80);
}

} // namespace

Format flaxFormat() {
    return {.id = "flax", .extensions = {"msgpack"}, .recognises = isFlax, .readIndex = [](const Input& input) {
                return FlaxReader(input).read();
            }};
}

} // namespace loupe
