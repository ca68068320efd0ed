#include "app/cli/results.h"

#include "app/cli/json_records.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe::cli {

void ResultRecords::begin(const std::string& name) {
    m_out->print("{}\n{{\"name\": {}", std::exchange(m_separator, ","), jsonString(name));
}

void ResultRecords::write(const std::string& name, const Tensor& tensor) {
    const std::string_view backend = tensor.storage()->lastWriter();
    begin(name);
    m_out->print(", \"dtype\": {}, \"shape\": [{}], \"strides\": [{}], \"offset\": {}",
                 jsonString(tensor.type().name()), fmt::join(tensor.shape(), ", "),
                 fmt::join(tensor.layout().strides, ", "), tensor.layout().offset);
    m_out->print(", \"storage\": {}, \"backend\": {}",
                 m_storages.try_emplace(tensor.storage()->id(), m_storages.size()).first->second,
                 backend.empty() ? "null" : jsonString(backend));
    if (const std::string reason = writeJsonValues(*m_out, tensor); !reason.empty())
        m_out->print(", \"unsupported\": {}", jsonString(reason));
    m_out->write("}");
}

void ResultRecords::writeMissing(const std::string& name, std::string_view reason) {
    begin(name);
    m_out->print(", \"dtype\": null, \"shape\": null, \"strides\": null, \"offset\": null, \"storage\": null, "
                 "\"unsupported\": {}}}",
                 jsonString(reason));
}

void writeJsonProfile(const ops::Trace& trace, Output& out) {
    out.write(", \"kernels\": [");
    for (std::string_view separator; const ops::KernelRecord& kernel : trace.kernels)
        out.print("{}\n{{\"op\": {}, \"backend\": {}, \"seconds\": {}{}{}}}", std::exchange(separator, ","),
                  jsonString(kernel.op), jsonString(kernel.backend), kernel.timing.seconds(),
                  kernel.timing.fallback().empty() ? "" : ", \"fallback\": " + jsonString(kernel.timing.fallback()),
                  kernel.node.empty() ? "" : ", \"node\": " + jsonString(kernel.node));
    out.write("]");
}

void writeProfile(const ops::Trace& trace, Output& out) {
    std::map<std::array<std::string_view, 3>, std::pair<std::int64_t, double>> totals;
    for (const ops::KernelRecord& kernel : trace.kernels) {
        auto& [calls, seconds] = totals[{kernel.op, kernel.backend, kernel.timing.fallback()}];
        ++calls;
        seconds += kernel.timing.seconds();
    }
    Table table({{"op"}, {"back end"}, {"calls", Table::Align::Right}, {"ms", Table::Align::Right}});
    for (const auto& [kernel, total] : totals)
        table.addRow({std::string(kernel[0]), std::string(kernel[1]), grouped(total.first),
                      fmt::format("{:.3f}", total.second * 1e3)},
                     kernel[2].empty() ? "" : fmt::format("fell back: {}", kernel[2]));
    table.writeTo(out);
}

} // namespace loupe::cli
