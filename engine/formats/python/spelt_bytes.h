#pragma once

#include "engine/formats/byte_cursor.h"
#include "engine/formats/python/value.h"

/// Before protocol 3, a pickle has no opcode for bytes, and spells each of them as a character.
namespace loupe::python {

/// The next character of a text that is written as the opcode `spelling` has it: escaped, or else Latin-1 in UTF-8.
char32_t readCharacter(ByteCursor& cursor, Op spelling);

/// What a value of bytes holds, in any protocol. Null for a value of another kind.
/// If `size` is not given, finding it may take a pass over them.
SourcePtr bytesIn(const Value& value, std::optional<std::int64_t> size, const Job& job = {});

} // namespace loupe::python
