#pragma once

#include "engine/training/series.h"

namespace loupe::training {

/// The parts of a name such as "optimizer.state.7.exp_avg", as PyTorch's optimizers number their state.
struct NumberedState {
    static std::optional<NumberedState> of(std::string_view name);

    std::string_view optimizer; ///< Empty, or with a dot at its end.
    std::int64_t number = 0;
    std::string_view key;
};

/// Gives each row of state its parameter and that one's name where the files settle it, and else its candidates.
/// Which weights are frozen must be known.
void nameOptimizerState(std::vector<Series::Row>& rows, std::string_view modelType);

} // namespace loupe::training
