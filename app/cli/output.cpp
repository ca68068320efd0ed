#include "app/cli/output.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

#include <cerrno>
#include <system_error>

namespace loupe::cli {
namespace {

/// In the columns of a terminal, where East Asian characters take two. fmt knows them, and shows it by its padding.
std::size_t displayWidth(const std::string& text) {
    const std::size_t room = 2 * text.size();
    return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

} // namespace

void Output::write(std::string_view text) {
    m_pending += text;
    if (m_pending.size() >= 1 << 16)
        flush();
}

void Output::flush() {
    if (std::fwrite(m_pending.data(), 1, m_pending.size(), m_stream) != m_pending.size() || std::fflush(m_stream) != 0)
        throw Error(Error::Kind::System, "cannot write the output: " + std::generic_category().message(errno));
    m_pending.clear();
}

Table::Table(std::vector<Column> columns) : m_columns(std::move(columns)), m_widths(m_columns.size()) {
    std::vector<std::string> titles;
    titles.reserve(m_columns.size());
    for (const Column& column : m_columns)
        titles.push_back(column.title);
    addRow(std::move(titles));
}

void Table::addRow(std::vector<std::string> cells, std::string_view remark) {
    constexpr std::size_t widestColumn = 100; // One absurd name must not pad every line.
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column] = printable(cells[column]);
        m_widths[column] = std::max(m_widths[column], std::min(displayWidth(cells[column]), widestColumn));
    }
    m_rows.push_back({std::move(cells), printable(remark)});
}

void Table::writeTo(Output& out) const {
    for (const Row& row : m_rows) {
        std::string line;
        for (std::size_t column = 0; column < row.cells.size(); ++column)
            line += m_columns[column].align == Align::Left
                        ? fmt::format("{:<{}}  ", row.cells[column], m_widths[column])
                        : fmt::format("{:>{}}  ", row.cells[column], m_widths[column]);
        line += row.remark;
        line.erase(line.find_last_not_of(' ') + 1);
        out.write(line + '\n');
    }
}

void warn(std::FILE* err, const std::vector<std::string>& warnings, std::string_view place) {
    for (const std::string& warning : warnings)
        std::fputs(
            fmt::format("warning: {}{}{}\n", printable(place), place.empty() ? "" : ": ", printable(warning)).c_str(),
            err);
}

std::string jsonStrings(const std::vector<std::string>& texts) {
    std::string list;
    for (const std::string& text : texts)
        list += (list.empty() ? "" : ", ") + jsonString(text);
    return '[' + list + ']';
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

} // namespace loupe::cli
