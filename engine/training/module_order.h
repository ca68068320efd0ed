#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace loupe::training {

struct ModulePlace {
    int section = 0; ///< Before the layers, among them, or after.
    std::int64_t layer = 0;
    std::int64_t position = 0;

    auto operator<=>(const ModulePlace&) const = default;
};

/// Where a parameter comes in named_parameters() of that architecture of Transformers, which safetensors does not keep.
/// Empty if that is not known.
std::optional<ModulePlace> placeInModel(std::string_view modelType, std::string_view name);

} // namespace loupe::training
