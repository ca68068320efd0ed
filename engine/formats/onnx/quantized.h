#pragma once

#include "engine/collection/collection.h"

namespace loupe::onnx {

/// Gives each initializer that the graph dequantizes its real values. The model as it is stored becomes the parent.
void decodeInitializers(Collection& model);

} // namespace loupe::onnx
