#include "ui/compare/error_map.h"

#include "engine/compare/error_summary.h"

namespace loupe {

ModelMap::Subject errorsOf(const std::shared_ptr<const Comparison>& comparison) {
    using Cell = ModelMap::Cell;
    const auto figureOf = [comparison](std::uint32_t pair) -> Cell {
        const Comparison::Outcome* outcome = comparison->outcome(pair);
        if (!outcome)
            return {Cell::State::Waiting};
        if (!outcome->difference)
            return {Cell::State::Unknown};
        return outcome->difference->incomparable > 0 ? Cell{Cell::State::Faulty}
                                                     : Cell{Cell::State::Known, 100 * outcome->error()};
    };
    const auto totalOf = [comparison](std::span<const std::uint32_t> pairs) -> Cell {
        PooledError total;
        bool hasPairs = false;
        for (const std::uint32_t pair : pairs) {
            const Comparison::Outcome* outcome = comparison->outcome(pair);
            if (!outcome)
                return {Cell::State::Waiting};
            total.add(*outcome);
            hasPairs = hasPairs || comparison->pairs()[pair].match != Match::None;
        }
        const std::optional<double> error = total.value();
        return !hasPairs ? Cell() : error ? Cell{Cell::State::Known, 100 * *error} : Cell{Cell::State::Unknown};
    };
    return {[comparison] { return comparison->names(); }, figureOf, totalOf};
}

} // namespace loupe
