#include "engine/formats/json.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <charconv>

namespace loupe {
namespace {

bool isHugeInteger(std::string_view number) {
    const auto overflows = [&](auto value) {
        const auto [end, error] =
            std::from_chars(std::to_address(number.begin()), std::to_address(number.end()), value);
        return error == std::errc::result_out_of_range && end == std::to_address(number.end());
    };
    return number.starts_with('-') ? overflows(std::int64_t()) : overflows(std::uint64_t());
}

} // namespace

std::string_view withoutLeadingBlanks(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf"))
        text.remove_prefix(3);
    return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::string withNamedNumbersQuoted(std::string_view text) {
    std::string strict;
    for (bool isInString = false; !text.empty();) {
        std::size_t length = isInString && text.front() == '\\' ? 2 : 1;
        isInString = isInString != (text.front() == '"');
        for (const std::string_view name : {"NaN", "Infinity", "-Infinity"})
            length = !isInString && text.starts_with(name) ? name.size() : length;
        bool needsMarks = length > 2;
        if (const std::string_view number =
                text.substr(0, isInString || needsMarks ? 0 : text.find_first_not_of("+-.0123456789eE"));
            !number.empty()) {
            length = number.size();
            needsMarks = isHugeInteger(number);
        }
        const std::string_view mark = needsMarks ? "\"" : "";
        strict.append(mark).append(text.substr(0, length)).append(mark);
        text.remove_prefix(std::min(length, text.size()));
    }
    return strict;
}

JsonDocument::JsonDocument(const Source& source, Range range, std::string_view what, const Job& job) {
    limits::requireHeaderBytes(range.size());
    const std::string bytes = source.readText(range, job);
    const std::string_view text = withoutLeadingBlanks(bytes);

    // simdjson counts the document itself as a level.
    simdjson::error_code error = m_parser.allocate(text.size(), limits::nesting + 1);
    if (error == simdjson::SUCCESS)
        error = m_parser.parse(text.data(), text.size()).get(m_root);
    if (error == simdjson::SUCCESS && !m_root.is_object())
        error = simdjson::INCORRECT_TYPE;
    if (error == simdjson::DEPTH_ERROR)
        limits::requireNesting(limits::nesting + 1);
    if (error != simdjson::SUCCESS)
        fail("{} is not valid JSON, so it is damaged or cut short ({})", what, simdjson::error_message(error));
}

std::string jsonToText(simdjson::dom::element value) {
    return value.is_string() ? std::string(value.get_string().value_unsafe()) : simdjson::minify(value);
}

std::string_view requireText(simdjson::dom::element object, std::string_view field) {
    std::string_view text;
    if (object[field].get(text) != simdjson::SUCCESS)
        fail("its description has no \"{}\"", field);
    return text;
}

simdjson::dom::array requireList(simdjson::dom::element object, std::string_view field) {
    simdjson::dom::array list;
    if (object[field].get(list) != simdjson::SUCCESS)
        fail("its description has no list \"{}\"", field);
    return list;
}

Integers requireSizes(simdjson::dom::element object, std::string_view field) {
    Integers sizes;
    for (const simdjson::dom::element number : requireList(object, field)) {
        std::uint64_t size = 0;
        if (number.get(size) != simdjson::SUCCESS)
            fail("its \"{}\" holds {}, which is not a size", field, quote(jsonToText(number)));
        sizes.push_back(checkedSize(size));
    }
    return sizes;
}

std::string_view textOr(simdjson::dom::element object, std::string_view field, std::string_view otherwise) {
    std::string_view text;
    return object[field].get(text) == simdjson::SUCCESS ? text : otherwise;
}

} // namespace loupe
