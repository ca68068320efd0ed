#pragma once

#include "engine/platform/small_vector.h"
#include "engine/tensor/sources/source.h"

#include <simdjson.h>

namespace loupe {

/// `text` less a byte-order mark and white space at its start.
std::string_view withoutLeadingBlanks(std::string_view text);

/// Python writes NaN and Infinity bare, which JSON does not allow, and integers beyond 64 bits. This puts them in
/// quotation marks.
std::string withNamedNumbersQuoted(std::string_view text);

/// A JSON object read from a file, within the limits on headers and nesting.
class JsonDocument {
public:
    /// `what` names the text in errors, as in "its header".
    JsonDocument(const Source& source, Range range, std::string_view what, const Job& job);

    simdjson::dom::object root() const { return m_root.get_object().value_unsafe(); }
    simdjson::dom::element element() const { return m_root; }

private:
    simdjson::dom::parser m_parser;
    simdjson::dom::element m_root;
};

/// A string as it is, and any other value as JSON.
std::string jsonToText(simdjson::dom::element value);

// A field of an object. These throw, naming it, if it is missing or of another kind.
std::string_view requireText(simdjson::dom::element object, std::string_view field);
simdjson::dom::array requireList(simdjson::dom::element object, std::string_view field);
Integers requireSizes(simdjson::dom::element object, std::string_view field);

/// A field of an object, if it is there and is a string.
std::string_view textOr(simdjson::dom::element object, std::string_view field, std::string_view otherwise);

} // namespace loupe
