#include "engine/cpu/simd/functions.h"
#include "engine/cpu/strided_loop.h"
#include "engine/cpu/tiles.h"
#include "engine/platform/checked.h"

namespace loupe::cpu {
namespace {

constexpr std::int64_t mappedTileElements = 4096; // Those of every operand fit the first cache together.
constexpr std::int64_t squareTileSide = 128;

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

void copyTiles(const Call& call, const Tiling& tiling, Range numbers) {
    TileReader reader(call.inputs[0], call.inputs[0].type);
    TileWriter writer(call.outputs[0], call.inputs[0].type);
    for (std::int64_t number = numbers.begin; number < numbers.end; ++number)
        writer.write(tiling.tile(0, number), reader.read(tiling.tile(1, number)));
}

void computeTiles(const kernel::Map& map, const Call& call, const Tiling& tiling, Range numbers) {
    constexpr std::size_t mostInputs = 3;
    const Scalar type = kernel::computeType(map.type);
    const simd::Run function = simd::runOf(map.function, type);
    const std::size_t inputs = call.inputs.size();
    std::vector<std::unique_ptr<TileReader>> readers(inputs);
    for (std::size_t input = 0; input < inputs; ++input) {
        const bool isCondition = map.function == kernel::Function::Where && input == 0;
        readers[input] = std::make_unique<TileReader>(call.inputs[input], isCondition ? Scalar::Bool : type);
    }
    TileWriter writer(call.outputs[0], kernel::resultType(map.function, type));

    for (std::int64_t number = numbers.begin; number < numbers.end; ++number) {
        const Tile tile = tiling.tile(0, number);
        std::array<Rows, mostInputs> from;
        for (std::size_t input = 0; input < inputs; ++input)
            from[input] = readers[input]->read(tiling.tile(input + 1, number));
        const Rows to = writer.begin(tile);
        const bool oneRun = tile.columns < shortestSeparateRow;
        for (std::int64_t row = 0; row < (oneRun ? 1 : tile.rows); ++row)
            function({from[0][row], from[1][row], from[2][row]}, to[row], oneRun ? tile.count() : tile.columns);
        writer.finish();
    }
}

} // namespace

void run(const kernel::Map& map, const Call& call) {
    std::vector<const Layout*> layouts = {&call.outputs[0].layout};
    for (const Operand& input : call.inputs)
        layouts.push_back(&input.layout);
    const Tiling tiling(layouts);

    // A task of a large output has huge pages to itself: two threads that fault on one page would both clear it.
    const std::int64_t count = layouts[0]->count();
    const std::int64_t taskElements = std::clamp<std::int64_t>(count / 16, 1 << 16, 1 << 20);
    const std::int64_t tilesPerTask = divideRoundingUp(taskElements, tiling.tileSize());
    call.forEachTask(divideRoundingUp(tiling.count(), tilesPerTask), [&](std::int64_t task) {
        const Range numbers{task * tilesPerTask, std::min((task + 1) * tilesPerTask, tiling.count())};
        if (map.function == kernel::Function::Copy)
            copyTiles(call, tiling, numbers);
        else
            computeTiles(map, call, tiling, numbers);
    });
}

} // namespace loupe::cpu
