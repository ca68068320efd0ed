#include "engine/formats/json.h"

#include "engine/platform/limits.h"

namespace loupe {

std::string_view withoutLeadingBlanks(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf"))
        text.remove_prefix(3);
    return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

JsonDocument::JsonDocument(const Source& source, Range range, std::string_view what, const Job& job) {
    limits::requireHeaderBytes(range.size());
    const std::string bytes = source.readText(range, job);
    const std::string_view text = withoutLeadingBlanks(bytes);

    // simdjson counts the document itself as a level.
    simdjson::error_code error = m_parser.allocate(text.size(), limits::nesting + 1);
    if (error == simdjson::SUCCESS)
        error = m_parser.parse(text.data(), text.size()).get(m_root);
    if (error == simdjson::DEPTH_ERROR)
        limits::requireNesting(limits::nesting + 1);
    if (error != simdjson::SUCCESS)
        fail("{} is not valid JSON, so it is damaged or cut short ({})", what, simdjson::error_message(error));
}

std::string jsonToText(simdjson::dom::element value) {
    return value.is_string() ? std::string(value.get_string().value_unsafe()) : simdjson::minify(value);
}

} // namespace loupe
