#pragma once

#include "engine/tensor/source.h"

#include <simdjson.h>

namespace loupe {

/// `text` less a byte-order mark and white space at its start.
std::string_view withoutLeadingBlanks(std::string_view text);

/// A JSON object read from a file, within the limits on headers and nesting.
class JsonDocument {
public:
    /// `what` names the text in errors, as in "its header".
    JsonDocument(const Source& source, Range range, std::string_view what, const Job& job);

    simdjson::dom::object root() const { return m_root; }

private:
    simdjson::dom::parser m_parser;
    simdjson::dom::object m_root;
};

/// A string as it is, and any other value as JSON.
std::string jsonToText(simdjson::dom::element value);

} // namespace loupe
