#pragma once

#include "engine/collection/collection.h"

/// A LoRA adapter as PEFT saves it, with its adapter_config.json. Nothing is computed until it is read.
namespace loupe {

/// Each update, scale · B · A, under the name of the weight that it changes.
Collection loraUpdates(const Collection& adapter, const Job& job);

/// The base with the updates added, in its own types, and with the modules that the adapter replaces.
Collection mergedWithLora(const Collection& base, const Collection& adapter, const Job& job);

} // namespace loupe
