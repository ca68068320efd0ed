#include "app/cli/command.h"
#include "app/cli/json_records.h"
#include "engine/platform/text.h"

#include <utility>

namespace loupe::cli {
namespace {

/// Prints a tensor in nested brackets as NumPy does, reading only the elements that are shown.
class ArrayPrinter {
public:
    explicit ArrayPrinter(const Tensor& tensor)
        : m_tensor(&tensor), m_edge(tensor.count() > mostShown ? 3 : mostShown) {}

    std::string print() {
        if (m_tensor->count() == 0)
            return "[]";
        const Job job;
        add(TensorReader(*m_tensor, job), m_tensor->layout());
        std::string text;
        for (const auto& [before, value] : m_cells)
            text += fmt::format("{}{:>{}}", before, value, m_width);
        return text + m_pending;
    }

private:
    static constexpr std::int64_t mostShown = 1000;
    static constexpr std::size_t lineWidth = 100;

    void addValue(const Element& element) {
        const auto* text = std::get_if<std::string>(&element);
        m_cells.emplace_back(std::exchange(m_pending, {}), text ? quote(*text) : roundedText(element, 6));
        m_width = text ? 1 : std::max(m_width, m_cells.back().second.size());
    }

    void add(const TensorReader& reader, const Layout& part) {
        if (part.rank() == 0)
            return addValue(reader.elements(part).at(0));
        const std::string newLine = '\n' + std::string(m_tensor->layout().rank() - part.rank() + 1, ' ');
        const std::string separator = part.rank() == 1 ? " " : part.rank() == 2 ? newLine : '\n' + newLine;
        const std::int64_t length = part.shape[0];
        m_pending += '[';
        for (std::int64_t position = 0, onLine = 0; position < length; ++position) {
            const bool wraps = part.rank() == 1 && ++onLine * (m_width + 1) > lineWidth;
            onLine = wraps ? 1 : onLine;
            m_pending += position == 0 ? "" : wraps ? newLine : separator;
            if (std::ssize(m_cells) >= 2 * mostShown) { // Many short axes are not elided one by one.
                m_pending += "...";
                break;
            }
            if (position == m_edge && length > 2 * m_edge) {
                m_pending += "..." + separator;
                position = length - m_edge;
            }
            add(reader, part.selected(0, position));
        }
        m_pending += ']';
    }

    const Tensor* m_tensor;
    std::int64_t m_edge; ///< How many are shown at each end of a long axis.
    std::size_t m_width = 1;
    std::string m_pending;
    std::vector<std::pair<std::string, std::string>> m_cells; ///< Each value, after the punctuation before it.
};

void runShow(const Request& request) {
    Output& out = request.out;
    if (request.json) {
        writeJsonRecords(request, [&](std::size_t number) {
            const TensorEntry& entry = *request.tensors[number];
            return entry.values ? writeJsonValues(out, *entry.values) : entry.unsupported;
        });
    } else {
        for (const TensorEntry* entry : request.tensors) {
            out.print("{}{}  {}  {}\n", entry == request.tensors.front() ? "" : "\n", printable(entry->name),
                      printable(entry->dtype), entry->shape ? shapeText(*entry->shape) : "");
            const std::optional<Tensor>& values = entry->values;
            const std::string reason =
                values ? attempt([&] { out.write(ArrayPrinter(*values).print() + '\n'); }) : entry->unsupported;
            if (!reason.empty())
                out.print("unsupported: {}\n", printable(reason));
        }
    }
    request.file.requireUnchanged();
}

} // namespace

Command showCommand() {
    return {"show", "Print the values of every tensor, or of those named", true, runShow};
}

} // namespace loupe::cli
