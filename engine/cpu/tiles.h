#pragma once

#include "engine/cpu/kernels.h"

namespace loupe::cpu {

/// A rectangle of an operand's elements. The offset counts from its first element; it and the strides are in bytes.
struct Tile {
    std::int64_t offset;
    std::int64_t rows;
    std::int64_t rowStride;
    std::int64_t columns;
    std::int64_t columnStride;

    std::int64_t count() const { return rows * columns; }
    bool operator==(const Tile&) const = default;
};

/// Rows of packed elements, `pitch` bytes apart.
struct Rows {
    std::byte* data = nullptr;
    std::int64_t pitch = 0;

    std::byte* operator[](std::int64_t row) const { return data + row * pitch; }
};

/// Rows of fewer elements are always packed end to end, so that a kernel can take a whole tile in one run.
inline constexpr std::int64_t shortestSeparateRow = 32;

/// Gives a kernel the tiles of an input as rows of one type, whatever its own type and strides.
class TileReader {
public:
    TileReader(const Operand& input, Scalar type);

    /// In place if that can be, and else a copy that lasts until the next call.
    Rows read(const Tile& tile);

private:
    const Operand* m_input;
    Scalar m_type;
    Scratch m_packed;
    Scratch m_converted;
    Tile m_lastTile{}; ///< A broadcast input is asked for the same tile again and again.
    Rows m_lastRows;
};

/// The reverse, for an output.
class TileWriter {
public:
    TileWriter(const Operand& output, Scalar type);

    /// Where to put the values of that tile before finish().
    Rows begin(const Tile& tile);
    void finish();

    /// Both at once, for values that are at hand.
    void write(const Tile& tile, Rows values);

private:
    const Operand* m_output;
    Scalar m_type;
    Scratch m_pending;
    Scratch m_converted;
    Tile m_tile{};
    Rows m_pendingRows;
};

/// Calls `transform(input, output, length)` for each line along the last axis of the first input and the first output.
void forEachLine(const Call& call, Scalar inputType, Scalar outputType,
                 const std::function<void(const std::byte*, std::byte*, std::int64_t)>& transform);

} // namespace loupe::cpu
