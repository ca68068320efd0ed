#include "app/cli/verdicts/finding_record.h"

#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe::cli {

void writeFindingRecord(const CheckReport::Entry& entry, std::string_view path, Output& out) {
    const auto& [kind, message, index] = entry.finding;
    out.print(R"({{"kind": "{}", "severity": "{}", "name": {}, "file": {}, "path": {}, "index": {}, "message": {}{}}})",
              nameOf(kind), nameOf(severityOf(kind)), entry.tensor ? jsonString(*entry.tensor) : "null",
              jsonString(validUtf8(entry.file)), jsonString(validUtf8(path)),
              index ? fmt::format("[{}]", fmt::join(*index, ", ")) : "null", jsonString(message),
              entry.step ? fmt::format(R"(, "step": {})", *entry.step) : "");
}

} // namespace loupe::cli
