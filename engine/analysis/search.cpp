#include "engine/analysis/search.h"

#include "engine/analysis/summary.h"
#include "engine/analysis/walk.h"

#include <cmath>
#include <mutex>

namespace loupe {
namespace {

bool mayHold(const Summary& summary, const Sought& sought) {
    switch (sought.kind) {
    case Sought::Kind::Nan: return summary.nan > 0;
    case Sought::Kind::Infinity: return summary.inf > 0;
    case Sought::Kind::Value: break;
    }
    const double value = toDouble(sought.value);
    return summary.low <= value && value <= summary.high;
}

bool matches(const Element& element, const Sought& sought) {
    const double number = toDouble(element, sought.part);
    switch (sought.kind) {
    case Sought::Kind::Nan: return std::isnan(number);
    case Sought::Kind::Infinity: return std::isinf(number);
    case Sought::Kind::Value: break;
    }
    return element.index() == sought.value.index() ? element == sought.value : number == toDouble(sought.value);
}

std::optional<std::int64_t> firstMatch(const Walk& walk, const DType& type, const Sought& sought, Range positions) {
    constexpr std::int64_t piecesAtOnce = 64; // Enough to keep the threads busy, and little to waste after a match.
    std::mutex mutex;
    std::optional<std::int64_t> first;
    const auto look = [&](const Walk::Step& step) {
        if (!mayHold(Summary::of(type.scalar(), sought.part, step.elements), sought))
            return;
        const Range here = positions.intersected({step.first, step.first + std::ssize(step.elements) / type.size()});
        for (std::int64_t position = here.begin; position < here.end; ++position) {
            if (matches(decodeElement(type, &step.elements[(position - step.first) * type.size()]), sought)) {
                const std::scoped_lock lock(mutex);
                first = std::min(first.value_or(position), position);
                return;
            }
        }
    };
    if (positions.empty())
        return first;
    const std::int64_t end = walk.pieces().numberAt(positions.end - 1) + 1;
    for (std::int64_t piece = walk.pieces().numberAt(positions.begin); piece < end && !first; piece += piecesAtOnce)
        walk.run({piece, std::min(piece + piecesAtOnce, end)}, look);
    return first;
}

} // namespace

std::optional<Index> findNext(const Tensor& tensor, const Sought& sought, const std::optional<Index>& after,
                              const Job& job) {
    const Walk walk(tensor, job);
    const std::int64_t start = after ? walk.order().positionOf(*after) + 1 : 0;
    for (const Range positions : {Range{start, walk.order().layout().count()}, Range{0, start}})
        if (const auto position = firstMatch(walk, tensor.type(), sought, positions))
            return walk.order().indexAt(*position);
    return std::nullopt;
}

} // namespace loupe
