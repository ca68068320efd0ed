#include "engine/formats/jax/message_pack.h"

#include "engine/platform/limits.h"

#include <msgpack.hpp>

#include <utility>

namespace loupe::message_pack {
namespace {

/// Stops the parser at the start of a container.
struct FirstToken : msgpack::null_visitor {
    bool visit_nil() { return take(std::monostate()); }
    bool visit_boolean(bool value) { return take(value); }
    bool visit_negative_integer(std::int64_t value) { return take(value); }
    bool visit_positive_integer(std::uint64_t value) {
        return std::in_range<std::int64_t>(value) ? take(static_cast<std::int64_t>(value)) : take(value);
    }
    bool visit_float32(float value) { return take(double{value}); }
    bool visit_float64(double value) { return take(value); }
    bool visit_str(const char* text, std::uint32_t size) {
        return take(size > 0 ? std::string(text, size) : std::string());
    }
    bool start_array(std::uint32_t items) { return !take(List{items}); }
    bool start_map(std::uint32_t entries) { return !take(Map{entries}); }
    void insufficient_bytes(std::size_t /*parsed*/, std::size_t /*needed*/) { needsMore = true; }

    bool take(Token found) {
        token = std::move(found);
        return true;
    }

    std::optional<Token> token;
    bool needsMore = false;
};

/// The library would want all its bytes in memory, so its header is read here.
std::optional<Blob> readBlob(ByteCursor& cursor) {
    const auto bigEndian = [&](int bytes) {
        std::int64_t size = 0;
        for (; bytes > 0; --bytes)
            size = size << 8 | cursor.number<std::uint8_t>();
        return size;
    };
    const int tag = cursor.number<std::uint8_t>();
    if (tag >= 0xc4 && tag <= 0xc6)
        return Blob{bigEndian(1 << (tag - 0xc4))};
    if (tag >= 0xc7 && tag <= 0xc9)
        return Blob{bigEndian(1 << (tag - 0xc7)), cursor.number<std::uint8_t>()};
    if (tag >= 0xd4 && tag <= 0xd8)
        return Blob{1 << (tag - 0xd4), cursor.number<std::uint8_t>()};
    return std::nullopt;
}

} // namespace

Token readToken(ByteCursor& cursor) {
    const std::int64_t start = cursor.position();
    if (const std::optional<Blob> blob = readBlob(cursor))
        return *blob;
    for (std::int64_t reach = 64;; reach *= 4) {
        limits::requireHeaderBytes(reach);
        cursor.seek(start);
        const std::string bytes = cursor.text(std::min(reach, cursor.remaining()));
        FirstToken visitor;
        std::size_t used = 0;
        msgpack::parse(bytes.data(), bytes.size(), used, visitor);
        if (visitor.token) {
            const int tag = static_cast<std::uint8_t>(bytes.front());
            const int headerBytes = tag < 0xdc ? 1 : tag % 2 == 0 ? 3 : 5; // A parser that was stopped does not say.
            const bool wasStopped =
                std::holds_alternative<List>(*visitor.token) || std::holds_alternative<Map>(*visitor.token);
            cursor.seek(start + (wasStopped ? headerBytes : static_cast<std::int64_t>(used)));
            return std::move(*visitor.token);
        }
        if (!visitor.needsMore)
            fail("it is damaged: byte {} starts no value of MessagePack", start);
        cursor.source()->requireWithin(cursor.position(), 1);
    }
}

} // namespace loupe::message_pack
