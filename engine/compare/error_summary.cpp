#include "engine/compare/error_summary.h"

#include "engine/collection/model_grid.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace loupe {

void PooledError::add(const Comparison::Outcome& outcome) {
    const std::optional<Difference>& found = outcome.difference;
    if (!found || found->incomparable > 0) {
        m_isWhole =
            m_isWhole && !found && outcome.unsupported.empty() && outcome.status != Comparison::Status::OtherShape;
    } else {
        m_errors = std::hypot(m_errors, outcome.rescaledError ? outcome.error() * found->normOfA : found->normOfError);
        m_norm = std::hypot(m_norm, found->normOfA);
    }
}

std::optional<double> PooledError::value() const {
    if (!m_isWhole)
        return std::nullopt;
    return m_errors > 0 ? m_errors / m_norm : 0;
}

ErrorSummary ErrorSummary::of(const Comparison& comparison) {
    const ModelGrid grid = ModelGrid::of(comparison.names());
    if (grid.rows.size() < 2)
        return {};
    std::map<std::uint32_t, PooledError> layers;
    std::map<std::uint32_t, PooledError> modules;
    for (std::size_t pair = 0; const std::optional<ModelGrid::Place>& place : grid.places) {
        const Pairing& sides = comparison.pairs()[pair];
        if (const Comparison::Outcome* outcome = comparison.outcome(pair++); outcome && place && sides.a && sides.b) {
            layers[place->row].add(*outcome);
            modules[place->column].add(*outcome);
        }
    }
    ErrorSummary summary;
    for (const auto& [row, error] : layers)
        summary.layers.push_back({grid.rows[row].name(), error.value()});
    for (const auto& [column, error] : modules)
        summary.modules.push_back({grid.columns[column], error.value()});
    for (std::vector<Group>* groups : {&summary.layers, &summary.modules})
        std::ranges::stable_sort(*groups, std::greater(), [](const Group& group) {
            return group.error.value_or(std::numeric_limits<double>::infinity());
        });
    return summary;
}

} // namespace loupe
