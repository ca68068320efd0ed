#pragma once

#include "engine/tensor/tensor.h"

namespace loupe::model {

/// How one axis is given another length. The choices are those of ONNX's Resize, with its defaults first.
struct Resampling {
    enum class Mode : std::uint8_t { Nearest, Linear, Cubic };
    enum class Mapping : std::uint8_t { HalfPixel, Symmetric, PyTorch, AlignCorners, Asymmetric, ForNearest, Crop };
    enum class Rounding : std::uint8_t { HalfDown, HalfUp, Floor, Ceil };

    Mode mode = Mode::Nearest;
    Mapping mapping = Mapping::HalfPixel;
    Rounding rounding = Rounding::HalfDown;
    bool antialias = false;
    bool excludesOutside = false;
    double cubicSlope = -0.75;
    double valueOutside = 0; ///< Only for Crop, as are the ends of the region.
    double regionStart = 0;
    double regionEnd = 1;

    /// `scale` may differ from the ratio of the lengths by rounding. Unless the mode is Nearest, the result has floats.
    Tensor apply(const Tensor& tensor, int axis, std::int64_t length, double scale) const;
};

} // namespace loupe::model
