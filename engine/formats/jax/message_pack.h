#pragma once

#include "engine/formats/byte_cursor.h"

#include <variant>

/// MessagePack, a token at a time, so that arrays stay in the file.
namespace loupe::message_pack {

struct List {
    std::int64_t items;
};

struct Map {
    std::int64_t entries;
};

/// The cursor is left at the first of its bytes.
struct Blob {
    std::int64_t size;
    std::optional<int> extension;
};

using Token = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, List, Map, Blob>;

Token readToken(ByteCursor& cursor);

/// Throws if the next token is of another kind.
template <typename Kind>
Kind expect(ByteCursor& cursor) {
    Token token = readToken(cursor);
    if (!std::holds_alternative<Kind>(token))
        fail("it is damaged: it has a value of the wrong kind before byte {}", cursor.position());
    return std::get<Kind>(std::move(token));
}

} // namespace loupe::message_pack
