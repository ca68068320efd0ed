#pragma once

#include "app/cli/output.h"
#include "engine/ops/dispatcher.h"

#include <map>

/// What "run" and "trace" both print.
namespace loupe::cli {

/// Writes the JSON records of computed tensors, with commas between them.
class ResultRecords {
public:
    explicit ResultRecords(Output& out) : m_out(&out) {}

    void write(const std::string& name, const Tensor& tensor);
    void writeMissing(const std::string& name, std::string_view reason);

private:
    void begin(const std::string& name);

    Output* m_out;
    std::string_view m_separator;
    std::map<std::uint64_t, std::size_t> m_storages;
};

/// Writes the field "kernels", after a comma.
void writeJsonProfile(const ops::Trace& trace, Output& out);
void writeProfile(const ops::Trace& trace, Output& out);

} // namespace loupe::cli
