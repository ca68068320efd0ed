#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// What torch.save takes and torch.load gives: tensors and plain values, in containers.
struct SavedValue {
    struct Sequence {
        std::vector<SavedValue> items;
        bool isTuple = false;
    };

    struct Dict {
        std::vector<SavedValue> keys;
        std::vector<SavedValue> values;
    };

    std::variant<std::monostate, bool, std::int64_t, double, std::string, Tensor, Sequence, Dict> held;
    bool requiresGrad = false;
};

struct Collection;

/// Of a checkpoint that was read for its structure. Throws for an object that only its class could rebuild.
SavedValue structureOf(const Collection& file, const Job& job);

} // namespace loupe
