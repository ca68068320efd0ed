#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace loupe {

/// What a name such as "model.layers.3.mlp.experts.17.up.weight" says of its tensor's place in a model.
struct LayerPath {
    /// Empty unless a part of the name is a number.
    static std::optional<LayerPath> of(std::string_view name);

    std::string stack; ///< "model.layers"
    std::int64_t layer = 0;
    std::string module; ///< "mlp.experts.*.up"
    std::string member; ///< "17", for what the module's stars stand for.
};

/// Tensors arranged by their names, with layers down and modules across.
struct ModelGrid {
    struct Folding {
        std::set<std::string> stacks; ///< Each of these has one row for all its layers.
        std::string unfolded;         ///< A module with a star, whose members are then the only columns.
    };

    struct Row {
        std::string stack;
        std::optional<std::int64_t> layer; ///< Empty if the stack is folded.

        std::string name() const;
        auto operator<=>(const Row&) const = default;
    };

    struct Place {
        std::uint32_t row;
        std::uint32_t column;
    };

    /// It has no rows if there would be more cells than anyone could look at.
    static ModelGrid of(std::span<const std::string_view> names, const Folding& folding = {});

    std::vector<Row> rows;
    std::vector<std::string> columns;
    std::vector<std::optional<Place>> places; ///< For each name.
};

} // namespace loupe
