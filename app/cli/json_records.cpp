#include "app/cli/json_records.h"

#include "engine/platform/text.h"
#include "engine/tensor/pieces.h"

#include <fmt/ranges.h>

#include <cmath>
#include <utility>

namespace loupe::cli {
namespace {

std::string jsonList(std::span<const std::int64_t> numbers) {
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

std::string writeJsonValues(Output& out, const Tensor& tensor) {
    const Job job;
    const TensorReader reader(tensor, job);
    const Pieces pieces(tensor.layout(), (1 << 20) / std::max<std::int64_t>(tensor.type().size(), 16));
    constexpr std::string_view opening = ", \"values\": [";
    std::string_view separator = opening;
    std::string reason = attempt([&] {
        reader.requireVisitable(tensor.layout());
        for (std::int64_t number = 0; number < pieces.count(); ++number) {
            for (const Element& element : reader.elements(pieces[number].layout)) {
                out.write(std::exchange(separator, ", "));
                out.write(toJson(element));
            }
        }
    });
    if (separator != opening)
        out.write("]");
    else if (reason.empty())
        out.print("{}]", opening);
    return reason;
}

void writeJsonRecords(const Request& request, const std::function<std::string(std::size_t)>& addFields,
                      std::string_view moreFields) {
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
        if (!entry.scheme.empty())
            out.print(", \"scheme\": {}", jsonString(entry.scheme));
        if (const std::string reason = entry.values ? addFields(number) : entry.unsupported; !reason.empty())
            out.print(", \"unsupported\": {}", jsonString(reason));
        out.write("}");
    }
    out.print("\n], \"warnings\": {}{}}}\n", jsonStrings(request.file.warnings()), moreFields);
}

} // namespace loupe::cli
