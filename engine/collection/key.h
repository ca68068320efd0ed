#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace loupe {

enum class CollectionKind : std::uint8_t {
    File,        ///< Or all the shards of a model.
    Table,       ///< Rows of numbers that were pasted.
    Variables,   ///< The console's.
    Run,         ///< All that a model computed.
    GraphValue,  ///< The tensor of one edge of the console's graph.
    Pair,        ///< Two tensors that were compared, and their errors.
    Parts,       ///< The codes and scales of one quantized tensor.
    LoraUpdates, ///< What the adapter at its location adds to each weight.
    LoraMerge,   ///< A base with those added.
    Training,    ///< A training run, which has no tensors of its own, or one tensor of it at one step.
};

/// Which collection it is, through all its revisions. One takes the place of another that has the same key.
struct CollectionKey {
    CollectionKind kind = CollectionKind::File;
    std::string location = {}; ///< The path of a file or of a run's model, or the name of a table.

    /// The whole text by which a script, a message or a workspace refers to it, such as "models/a.onnx (run)".
    std::string address() const;
    /// The last part of that.
    std::string name() const;

    /// Whether it lies in files, which may change and can be read again.
    bool isStored() const { return kind == CollectionKind::File; }
    /// Whether the program made its tensors. They were never saved, so no byte is wasted and no view is a tie.
    bool isComputed() const;
    /// Whether it is among a script's `files`, which the user opens and closes.
    bool canBeClosed() const;

    auto operator<=>(const CollectionKey&) const = default;
};

} // namespace loupe
