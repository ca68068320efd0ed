#pragma once

#include "engine/collection/collection.h"

namespace loupe::quantized {

/// Puts each quantized weight in place of the tensors that it is stored as. One that cannot be decoded for certain is
/// left without values, and with the cause. The settings are looked for beside `file`.
void decodeWeights(Collection& model, const Origin& file, const Job& job);

} // namespace loupe::quantized
