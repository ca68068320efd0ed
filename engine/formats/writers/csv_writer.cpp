#include "engine/formats/writers/encoders.h"
#include "engine/platform/file.h"
#include "engine/platform/spreadsheet.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe {
namespace {

/// Always quoted, so that no separator of any locale can split a formula off it.
std::string textCell(std::string_view text) {
    std::string cell = mayBeFormula(text) ? "\"'" : "\"";
    for (const char c : text)
        cell.append(c == '"' ? 2 : 1, c);
    return cell + '"';
}

std::string cellOf(const Element& element) {
    if (const auto* truth = std::get_if<bool>(&element))
        return *truth ? "1" : "0";
    return std::holds_alternative<std::string>(element) ? textCell(exactText(element)) : exactText(element);
}

/// `append(text, position, cell)` adds what one element takes.
template <typename Append>
void writeElements(NewFile& file, const Tensor& tensor, const Job& job, const Append& append) {
    const TensorReader reader(tensor, job);
    reader.requireVisitable(tensor.layout());
    const Pieces pieces(tensor.layout(), 1 + (256 << 10) / std::max<std::int64_t>(tensor.type().size(), 4));
    std::string text;
    const auto flush = [&] {
        file.write(std::as_bytes(std::span(text)));
        text.clear();
    };
    for (std::int64_t number = 0; number < pieces.count(); ++number) {
        job.checkpoint();
        std::int64_t position = pieces[number].first;
        for (const Element& element : reader.elements(pieces[number].layout)) {
            append(text, position++, cellOf(element));
            if (text.size() > 1 << 20)
                flush();
        }
        job.advance(pieces[number].layout.count() * tensor.type().size());
    }
    flush();
}

void writeLine(NewFile& file, const std::vector<std::string>& names) {
    std::vector<std::string> cells(names.size());
    std::ranges::transform(names, cells.begin(), textCell);
    const std::string line = fmt::format("{}\n", fmt::join(cells, ","));
    file.write(std::as_bytes(std::span(line)));
}

} // namespace

void writeCsv(NewFile& file, const std::vector<NamedTensor>& tensors, const std::vector<std::string>& columnNames,
              const Job& job) {
    if (tensors.size() == 1) {
        const Tensor& tensor = tensors.front().tensor;
        const std::int64_t width =
            tensor.rank() > 1 ? tensor.shape().back() : std::max<std::int64_t>(std::ssize(columnNames), 1);
        if (!columnNames.empty())
            writeLine(file, columnNames);
        return writeElements(file, tensor, job, [width](std::string& text, std::int64_t position, const auto& cell) {
            text.append(cell).push_back((position + 1) % width == 0 ? '\n' : ',');
        });
    }
    writeLine(file, {"tensor", "index", "value"});
    for (const NamedTensor& each : tensors) {
        const std::string name = textCell(each.name);
        writeElements(file, each.tensor, job, [&](std::string& text, std::int64_t position, const auto& cell) {
            fmt::format_to(std::back_inserter(text), "{},\"[{}]\",{}\n", name,
                           fmt::join(indexAt(each.tensor.shape(), position), ", "), cell);
        });
    }
}

} // namespace loupe
