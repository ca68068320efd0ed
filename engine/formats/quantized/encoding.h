#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/quantized/unpack.h"

namespace loupe::quantized {

struct Codes {
    enum class Packing : std::uint8_t {
        None,        ///< Each is an element of `stored`.
        AlongRows,   ///< Each row starts at a byte, and all rows take as many.
        DownColumns, ///< In the 32-bit words of each column.
    };

    Tensor stored;
    Packing packing = Packing::None;
    int bits = 8;
    CodeOrder order = lowestFirst;
    std::optional<Tensor> levels = {}; ///< What each packed code stands for, if not for itself.
};

/// A matrix of codes, cut into groups that each have a scale. Every scheme is one of these:
/// value = (level − zero point − `zero`) · scale · `factor` + bias + `offset`.
struct Encoding {
    std::int64_t rows;
    std::int64_t columns;
    Codes codes;

    // An element for each group, in row-major order. Those at the edges may be short.
    std::optional<Tensor> scales = {};
    std::optional<Tensor> zeroPoints = {};
    std::optional<Tensor> biases = {};
    std::int64_t groupRows = 1;
    std::int64_t groupColumns = 1;

    // For groups whose members do not lie together: the group of each row, or of each column.
    std::optional<Tensor> groupOfRow = {};
    std::optional<Tensor> groupOfColumn = {};

    float zero = 0;
    float factor = 1;
    float offset = -0.0F;
};

/// Row-major float32, which is decoded whenever it is read. Throws unless the parts fit each other and the shape.
Tensor decode(const Encoding& encoding, Shape shape);

/// Such as zero points, which are codes with no scale.
Tensor unpacked(const Codes& codes, std::int64_t rows, std::int64_t columns);

/// The sixteen values of four-bit floats.
const Tensor& e2m1Levels();

/// How a scheme lists what it has decoded.
struct Labels {
    std::string scheme;
    std::string dtype;
    bool isTransposed = false; ///< Whether the last two axes are exchanged.
};

/// With its values and its parts, and no name.
TensorEntry entryOf(const Encoding& encoding, const Shape& shape, Labels labels);

} // namespace loupe::quantized
