#include "app/cli/json_records.h"

#include <fmt/ranges.h>

#include <cmath>

namespace loupe::cli {
namespace {

std::string jsonString(std::string_view text) {
    std::string json = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\')
            json += '\\';
        if (static_cast<unsigned char>(c) < 0x20)
            json += fmt::format("\\u{:04x}", static_cast<int>(c));
        else
            json += c;
    }
    return json + '"';
}

std::string jsonList(const std::vector<std::int64_t>& numbers) {
    return fmt::format("[{}]", fmt::join(numbers, ", "));
}

} // namespace

std::string toJson(const Element& element) {
    return std::visit(
        [&]<typename T>(const T& value) -> std::string {
            if constexpr (std::is_same_v<T, bool>)
                return value ? "true" : "false";
            else if constexpr (std::is_same_v<T, std::string>)
                return jsonString(value);
            else if constexpr (std::is_arithmetic_v<T>)
                return std::isfinite(static_cast<double>(value)) ? exactText(element) : jsonString(exactText(element));
            else
                return fmt::format("[{}, {}]", toJson(value.real()), toJson(value.imag()));
        },
        element);
}

void writeJsonRecords(const Request& request, const std::function<std::string(std::size_t)>& addFields) {
    Output& out = request.out;
    out.print("{{\"format\": {}, \"tensors\": [", jsonString(request.file.format));
    for (std::size_t number = 0; number < request.tensors.size(); ++number) {
        const TensorEntry& entry = *request.tensors[number];
        out.print("{}\n{{\"name\": {}, \"dtype\": {}, \"shape\": {}, \"strides\": {}, \"offset\": {}, \"storage\": {}",
                  number > 0 ? "," : "", jsonString(entry.name), entry.dtype.empty() ? "null" : jsonString(entry.dtype),
                  entry.shape ? jsonList(*entry.shape) : "null",
                  entry.stored ? jsonList(entry.stored->layout().strides) : "null",
                  entry.stored ? std::to_string(entry.stored->layout().offset) : "null",
                  entry.storage >= 0 ? std::to_string(entry.storage) : "null");
        if (const std::string reason = entry.values ? addFields(number) : entry.unsupported; !reason.empty())
            out.print(", \"unsupported\": {}", jsonString(reason));
        out.write("}");
    }
    out.write("\n]}\n");
}

} // namespace loupe::cli
