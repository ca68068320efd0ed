#include "engine/ops/host.h"
#include "engine/script/libraries/common/excerpt.h"
#include "engine/script/libraries/tfjs/tfjs.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/spelling.h"

#include <fmt/ranges.h>

namespace loupe::script::tfjs {
namespace {

constexpr std::int64_t longestWhole = 20;
constexpr int indent = 4;

std::string sevenDecimals(double value) {
    return javascript::numberText(parseReal(fmt::format("{:.7f}", value)).value_or(value));
}

std::string cellOf(const Element& element) {
    if (const auto* pair = std::get_if<std::complex<float>>(&element))
        return fmt::format("{} + {}j", sevenDecimals(pair->real()), sevenDecimals(pair->imag()));
    if (const auto* truth = std::get_if<bool>(&element))
        return *truth ? "true" : "false";
    return sevenDecimals(toDouble(element));
}

std::vector<std::string> cellsOf(const Excerpt& excerpt) {
    std::vector<std::string> cells;
    std::ranges::transform(excerpt.elements(), std::back_inserter(cells), cellOf);
    std::vector<std::size_t> widths(excerpt.rank() > 1 ? excerpt.shape().back() : 0);
    for (std::size_t at = 0; !widths.empty() && at < cells.size(); ++at)
        widths[at % widths.size()] = std::max(widths[at % widths.size()], cells[at].size());
    for (std::size_t at = 0; !widths.empty() && at < cells.size(); ++at)
        cells[at].resize(widths[at % widths.size()], ' ');
    return cells;
}

std::string block(const Excerpt& excerpt, const std::vector<std::string>& cells, int axis, std::int64_t first) {
    const int axesLeft = excerpt.rank() - axis;
    if (axesLeft == 0)
        return cells[first];
    const std::string separator =
        axesLeft == 1 ? ", " : ',' + std::string(axesLeft - 1, '\n') + std::string(indent + axis + 1, ' ');
    std::string text = "[";
    for (const std::int64_t start : excerpt.starts(axis, first))
        appendText(text, (text.size() > 1 ? separator : "") +
                             (start == Excerpt::gap ? "..." : block(excerpt, cells, axis + 1, start)));
    return text + ']';
}

} // namespace

std::string spell(const Tensor& tensor, bool verbose) {
    std::string text = "Tensor\n";
    if (verbose)
        text += fmt::format("  dtype: {}\n  rank: {}\n  shape: [{}]\n  values:\n", tensor.type().name(), tensor.rank(),
                            fmt::join(tensor.shape(), ","));
    text.append(indent, ' ');
    if (tensor.rank() == 0 && tensor.scalar() == Scalar::Float32)
        return text + javascript::numberText(toDouble(ops::item(tensor)));
    const Excerpt excerpt(tensor, longestWhole);
    return text + block(excerpt, cellsOf(excerpt), 0, 0);
}

} // namespace loupe::script::tfjs
