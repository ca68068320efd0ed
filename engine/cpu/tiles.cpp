#include "engine/cpu/tiles.h"

#include "engine/cpu/simd/cast.h"
#include "engine/cpu/simd/transpose.h"
#include "engine/cpu/strided_loop.h"
#include "engine/cpu/types.h"
#include "engine/platform/checked.h"

namespace loupe::cpu {
namespace {

struct Grid {
    std::byte* data;
    std::int64_t rowStride;
    std::int64_t columnStride;
};

void copyGrid(Grid from, Grid to, std::int64_t rows, std::int64_t columns, std::int64_t itemSize) {
    if (from.columnStride == itemSize && to.columnStride == itemSize && columns >= 8) {
        for (std::int64_t row = 0; row < rows; ++row)
            std::memmove(to.data + row * to.rowStride, from.data + row * from.rowStride, columns * itemSize);
        return;
    }
    if (from.rowStride == itemSize && to.columnStride == itemSize && from.columnStride != 0 && rows >= 8)
        return simd::transpose(from.data, from.columnStride, to.data, to.rowStride, columns, rows, itemSize);
    if (from.columnStride == itemSize && to.rowStride == itemSize && rows >= 8)
        return simd::transpose(from.data, from.rowStride, to.data, to.columnStride, rows, columns, itemSize);
    if (columns < 8 && rows > columns) {
        std::swap(rows, columns);
        std::swap(from.rowStride, from.columnStride);
        std::swap(to.rowStride, to.columnStride);
    }
    withItemSize(itemSize, [=](auto size) {
        for (std::int64_t row = 0; row < rows; ++row) {
            const std::byte* source = from.data + row * from.rowStride;
            std::byte* target = to.data + row * to.rowStride;
            if (from.columnStride == 0 && to.columnStride == size) {
                const auto value = load<std::array<std::byte, size>>(source);
                for (std::int64_t column = 0; column < columns; ++column)
                    store(target + column * size, value);
            } else {
                for (std::int64_t column = 0; column < columns; ++column)
                    std::memcpy(target + column * to.columnStride, source + column * from.columnStride, size);
            }
        }
    });
}

/// The tile where it lies, if that is as Rows should be.
Rows inPlace(const Operand& operand, const Tile& tile) {
    const std::int64_t itemSize = sizeOf(operand.type);
    const std::int64_t rowBytes = tile.columns * itemSize;
    const std::int64_t pitch = tile.rows == 1 ? rowBytes : tile.rowStride;
    const bool packed = tile.columns == 1 || tile.columnStride == itemSize;
    if (!operand.bytes || !packed || (pitch != rowBytes && tile.columns < shortestSeparateRow))
        return {};
    auto* data = operand.data<std::byte>(tile.offset);
    const auto addressBits = reinterpret_cast<std::intptr_t>(data) | pitch;
    return (addressBits & (DType(operand.type).wordSize() - 1)) == 0 ? Rows{data, pitch} : Rows{};
}

Rows lend(Scratch& scratch, const Tile& tile, Scalar type) {
    return {scratch.take(tile.count() * sizeOf(type)).data(), tile.columns * sizeOf(type)};
}

void castRows(Scalar fromType, Rows from, Scalar toType, Rows to, const Tile& tile) {
    if (from.pitch == tile.columns * sizeOf(fromType) && to.pitch == tile.columns * sizeOf(toType))
        return simd::cast(fromType, from.data, toType, to.data, tile.count());
    for (std::int64_t row = 0; row < tile.rows; ++row)
        simd::cast(fromType, from[row], toType, to[row], tile.columns);
}

} // namespace

TileReader::TileReader(const Operand& input, Scalar type) : m_input(&input), m_type(type) {}

Rows TileReader::read(const Tile& tile) {
    if (tile == m_lastTile)
        return m_lastRows;
    const Scalar stored = m_input->type;
    const std::int64_t itemSize = sizeOf(stored);
    if (tile.count() > 1 && tile.columnStride == 0 && (tile.rows == 1 || tile.rowStride == 0)) {
        // One number, which is converted before it is repeated.
        std::array<std::byte, sizeof(std::complex<double>)> number{};
        std::memcpy(number.data(), read({tile.offset, 1, 0, 1, 0}).data, sizeOf(m_type));
        m_lastTile = tile;
        m_lastRows = lend(m_converted, tile, m_type);
        copyGrid({number.data(), 0, 0}, {m_lastRows.data, 0, sizeOf(m_type)}, 1, tile.count(), sizeOf(m_type));
        return m_lastRows;
    }
    Rows rows = inPlace(*m_input, tile);
    if (!rows.data) {
        rows = lend(m_packed, tile, stored);
        if (m_input->stream) {
            const Layout part{
                {tile.rows, tile.columns}, {tile.rowStride, tile.columnStride}, m_input->layout.offset + tile.offset};
            m_input->stream->read(part, Bytes(rows.data, tile.count() * itemSize));
        } else {
            copyGrid({m_input->data<std::byte>(tile.offset), tile.rowStride, tile.columnStride},
                     {rows.data, rows.pitch, itemSize}, tile.rows, tile.columns, itemSize);
        }
    }
    m_lastTile = tile;
    m_lastRows = stored == m_type ? rows : lend(m_converted, tile, m_type);
    if (stored != m_type)
        castRows(stored, rows, m_type, m_lastRows, tile);
    return m_lastRows;
}

TileWriter::TileWriter(const Operand& output, Scalar type) : m_output(&output), m_type(type) {}

Rows TileWriter::begin(const Tile& tile) {
    m_tile = tile;
    const Rows direct = m_output->type == m_type ? inPlace(*m_output, tile) : Rows{};
    m_pendingRows = direct.data ? Rows{} : lend(m_pending, tile, m_type);
    return direct.data ? direct : m_pendingRows;
}

void TileWriter::finish() {
    if (m_pendingRows.data)
        write(m_tile, m_pendingRows);
}

void TileWriter::write(const Tile& tile, Rows values) {
    const Scalar stored = m_output->type;
    if (stored != m_type) {
        if (const Rows direct = inPlace(*m_output, tile); direct.data)
            return castRows(m_type, values, stored, direct, tile);
        const Rows converted = lend(m_converted, tile, stored);
        castRows(m_type, values, stored, converted, tile);
        values = converted;
    }
    const std::int64_t itemSize = sizeOf(stored);
    copyGrid({values.data, values.pitch, itemSize},
             {m_output->data<std::byte>(tile.offset), tile.rowStride, tile.columnStride}, tile.rows, tile.columns,
             itemSize);
}

void forEachLine(const Call& call, Scalar inputType, Scalar outputType,
                 const std::function<void(const std::byte*, std::byte*, std::int64_t)>& transform) {
    const std::array layouts = {&call.inputs[0].layout, &call.outputs[0].layout};
    const int last = layouts[0]->rank() - 1;
    const std::int64_t length = layouts[0]->shape[last];
    StridedLoop loop(layouts, StridedLoop::Order::Memory, [&](int axis) { return axis != last; });
    const StridedLoop::Axis across = loop.takeInnermost();

    // Lines that lie across the storage are taken side by side, so that all of each cache line is used.
    const bool sideBySide = std::abs(across.strides[0]) < std::abs(layouts[0]->strides[last]) && length <= 1 << 16;
    const std::int64_t linesPerTile = std::max<std::int64_t>((1 << 15) / length, sideBySide ? 16 : 1);
    const std::int64_t tiles = divideRoundingUp(across.length, linesPerTile);
    const std::int64_t tileElements = std::min(linesPerTile, across.length) * length;
    const std::int64_t tilesPerTask =
        divideRoundingUp(loop.count() * tiles * tileElements >> 24 ? 1 << 19 : 1 << 15, tileElements);
    const std::int64_t allTiles = loop.count() * tiles;
    call.forEachTask(divideRoundingUp(allTiles, tilesPerTask), [&](std::int64_t task) {
        TileReader reader(call.inputs[0], inputType);
        TileWriter writer(call.outputs[0], outputType);
        for (std::int64_t number = task * tilesPerTask; number < std::min((task + 1) * tilesPerTask, allTiles);
             ++number) {
            const std::int64_t first = number % tiles * linesPerTile;
            const std::int64_t lines = std::min(linesPerTile, across.length - first);
            const auto tileOf = [&](std::size_t layout) {
                return Tile{loop.offsetAt(layout, number / tiles) + first * across.strides[layout], lines,
                            across.strides[layout], length, layouts[layout]->strides[last]};
            };
            const Rows from = reader.read(tileOf(0));
            const Rows to = writer.begin(tileOf(1));
            for (std::int64_t line = 0; line < lines; ++line)
                transform(from[line], to[line], length);
            writer.finish();
        }
    });
}

} // namespace loupe::cpu
