#include "engine/cpu/simd/cast.h"
#include "engine/cpu/simd/functions.h"
#include "engine/cpu/simd/stream.h"
#include "engine/cpu/strided_loop.h"
#include "engine/cpu/tiles.h"
#include "engine/platform/checked.h"

namespace loupe::cpu {
namespace {

constexpr std::int64_t mappedTileElements = 4096; // Those of every operand fit the first cache together.
constexpr std::int64_t squareTileSide = 128;
constexpr std::size_t mostInputs = 3;

/// How the elements are cut into tiles. Layout 0 is the output's, and the inputs' follow.
class Tiling {
public:
    explicit Tiling(std::span<const Layout* const> layouts)
        : m_loop(layouts, StridedLoop::Order::Memory), m_columns(m_loop.takeInnermost()) {
        const auto widest =
            std::ranges::max_element(m_columns.strides, {}, [](std::int64_t stride) { return std::abs(stride); });
        const auto scattered = static_cast<std::size_t>(widest - m_columns.strides.begin());
        m_rows = m_loop.takeTightest(scattered);

        // An input that lies across the output is read in squares, so that all of each cache line is used.
        const bool crosswise =
            m_rows.strides[scattered] != 0 && std::abs(m_rows.strides[scattered]) < std::abs(*widest);
        const std::int64_t area = crosswise ? squareTileSide * squareTileSide : mappedTileElements;
        m_width = std::min(m_columns.length, crosswise ? area / std::min(m_rows.length, squareTileSide) : area);
        m_height = std::min(m_rows.length, area / m_width);
        m_across = divideRoundingUp(m_columns.length, m_width);
        m_down = divideRoundingUp(m_rows.length, m_height);
    }

    std::int64_t count() const { return m_loop.count() * m_down * m_across; }
    std::int64_t tileSize() const { return m_width * m_height; }

    Tile tile(std::size_t layout, std::int64_t number) const {
        const std::int64_t column = number % m_across * m_width;
        const std::int64_t row = number / m_across % m_down * m_height;
        return {m_loop.offsetAt(layout, number / m_across / m_down) + row * m_rows.strides[layout] +
                    column * m_columns.strides[layout],
                std::min(m_height, m_rows.length - row), m_rows.strides[layout],
                std::min(m_width, m_columns.length - column), m_columns.strides[layout]};
    }

private:
    StridedLoop m_loop;
    StridedLoop::Axis m_columns;
    StridedLoop::Axis m_rows;
    std::int64_t m_width;
    std::int64_t m_height;
    std::int64_t m_across;
    std::int64_t m_down;
};

/// Has `make(first, count, to)` fill a row in stretches so short that its reads and their writes to memory overlap.
void streamRow(std::byte* row, std::int64_t count, std::int64_t itemSize, const auto& make) {
    constexpr std::int64_t stretchBytes = 1024;
    alignas(64) std::array<std::byte, stretchBytes + Scratch::slackBytes> made;
    for (std::int64_t first = 0; first < count; first += stretchBytes / itemSize) {
        const std::int64_t length = std::min(stretchBytes / itemSize, count - first);
        make(first, length, made.data());
        simd::stream(made.data(), row + first * itemSize, length * itemSize);
    }
}

/// Whether the output is large, packed, and not read as well.
bool goesPastCaches(const Call& call) {
    const Operand& output = call.outputs[0];
    const std::int64_t itemSize = sizeOf(output.type);
    const auto isOutput = [&](const Operand& input) {
        return input.bytes && input.data<std::byte>() == output.data<std::byte>();
    };
    return simd::isWorthStreaming(output.layout.count() * itemSize) && output.layout.isRowMajor(itemSize) &&
           std::ranges::none_of(call.inputs, isOutput);
}

void copyTiles(const Call& call, const Tiling& tiling, Range numbers, bool pastCaches) {
    const Scalar fromType = call.inputs[0].type;
    const Scalar toType = call.outputs[0].type;
    TileReader reader(call.inputs[0], fromType);
    TileWriter writer(call.outputs[0], fromType);
    for (std::int64_t number = numbers.begin; number < numbers.end; ++number) {
        const Tile tile = tiling.tile(0, number);
        const Rows from = reader.read(tiling.tile(1, number));
        if (!pastCaches || tile.columns < shortestSeparateRow) {
            writer.write(tile, from);
            continue;
        }
        for (std::int64_t row = 0; row < tile.rows; ++row) {
            auto* const to = call.outputs[0].data<std::byte>(tile.offset + row * tile.rowStride);
            if (fromType == toType)
                simd::stream(from[row], to, tile.columns * sizeOf(toType));
            else
                streamRow(to, tile.columns, sizeOf(toType), [&](std::int64_t first, std::int64_t count, void* made) {
                    simd::cast(fromType, from[row] + first * sizeOf(fromType), toType, made, count);
                });
        }
    }
}

void computeTiles(const kernel::Map& map, const Call& call, const Tiling& tiling, Range numbers, bool pastCaches) {
    const Scalar type = kernel::computeType(map.type);
    const simd::Run function = simd::runOf(map.function, type);
    const std::size_t inputs = call.inputs.size();
    std::array<std::optional<TileReader>, mostInputs> readers;
    for (std::size_t input = 0; input < inputs; ++input) {
        const bool isCondition = map.function == kernel::Function::Where && input == 0;
        readers[input].emplace(call.inputs[input], isCondition ? Scalar::Bool : type);
    }
    const Scalar resultType = kernel::resultType(map.function, type);
    TileWriter writer(call.outputs[0], resultType);
    pastCaches = pastCaches && resultType == call.outputs[0].type && map.function != kernel::Function::Where;

    for (std::int64_t number = numbers.begin; number < numbers.end; ++number) {
        const Tile tile = tiling.tile(0, number);
        std::array<Rows, mostInputs> from;
        for (std::size_t input = 0; input < inputs; ++input)
            if (std::optional<TileReader>& reader = readers[input])
                from[input] = reader->read(tiling.tile(input + 1, number));
        const Rows to = writer.begin(tile);
        const bool oneRun = tile.columns < shortestSeparateRow;
        const std::int64_t length = oneRun ? tile.count() : tile.columns;
        for (std::int64_t row = 0; row < (oneRun ? 1 : tile.rows); ++row) {
            const auto make = [&](std::int64_t first, std::int64_t count, void* made) {
                const std::int64_t skipped = first * sizeOf(type);
                function({from[0][row] + skipped, inputs > 1 ? from[1][row] + skipped : nullptr, from[2][row]}, made,
                         count);
            };
            if (pastCaches)
                streamRow(to[row], length, sizeOf(resultType), make);
            else
                make(0, length, to[row]);
        }
        writer.finish();
    }
}

/// Computes a result that is one packed tile, from inputs that are packed too or are one number, without the planning
/// that would take longer than the arithmetic. Returns false for any other.
bool computeAtOnce(const kernel::Map& map, const Call& call) {
    const Operand& output = call.outputs[0];
    const std::int64_t count = output.layout.count();
    if (count > 4 * mappedTileElements || map.function == kernel::Function::Copy ||
        map.function == kernel::Function::Where ||
        output.type != kernel::resultType(map.function, kernel::computeType(map.type)))
        return false;
    const auto isPacked = [](const Operand& operand) {
        const std::int64_t size = sizeOf(operand.type);
        return operand.bytes && operand.layout.isRowMajor(size) &&
               (reinterpret_cast<std::intptr_t>(operand.data<std::byte>()) & (size - 1)) == 0;
    };
    const auto isOneNumber = [](const Operand& input) {
        return std::ranges::count(input.layout.strides, 0) == input.layout.rank();
    };
    if (!isPacked(output) ||
        !std::ranges::all_of(call.inputs, [&](const Operand& input) { return isOneNumber(input) || isPacked(input); }))
        return false;

    const Scalar type = kernel::computeType(map.type);
    const auto tileOf = [&](const Operand& input) {
        return Tile{0, 1, 0, count, isOneNumber(input) ? 0 : sizeOf(input.type)};
    };
    TileReader first(call.inputs.front(), type);
    TileReader second(call.inputs.back(), type);
    call.job.checkpoint();
    simd::runOf(map.function, type)({first.read(tileOf(call.inputs.front())).data,
                                     call.inputs.size() > 1 ? second.read(tileOf(call.inputs.back())).data : nullptr},
                                    output.data<std::byte>(), count);
    return true;
}

} // namespace

void run(const kernel::Map& map, const Call& call) {
    if (computeAtOnce(map, call))
        return;
    std::array<const Layout*, 1 + mostInputs> layouts = {&call.outputs[0].layout};
    std::ranges::transform(call.inputs, layouts.begin() + 1, [](const Operand& input) { return &input.layout; });
    const Tiling tiling({layouts.data(), 1 + call.inputs.size()});

    // A task of a large output has huge pages to itself: two threads that fault on one page would both clear it.
    const std::int64_t count = layouts[0]->count();
    const std::int64_t taskElements = std::clamp<std::int64_t>(count / 16, 1 << 16, 1 << 20);
    const std::int64_t tilesPerTask = divideRoundingUp(taskElements, tiling.tileSize());
    const bool pastCaches = goesPastCaches(call);
    call.forEachTask(divideRoundingUp(tiling.count(), tilesPerTask), [&](std::int64_t task) {
        const Range numbers{task * tilesPerTask, std::min((task + 1) * tilesPerTask, tiling.count())};
        if (map.function == kernel::Function::Copy)
            copyTiles(call, tiling, numbers, pastCaches);
        else
            computeTiles(map, call, tiling, numbers, pastCaches);
        if (pastCaches)
            simd::finishStreaming();
    });
}

} // namespace loupe::cpu
