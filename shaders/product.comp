#version 450
// Operand 0 is the matrix product of operands 1 and 2, for each position of the parallel axes. In a convolution,
// a row is a filter, a column is a place of the window, and the depth goes through the taps of each channel.

#include "nest.glsl"
#include "window.glsl"

const int ROW = 4, CHANNEL = 5;

// An invocation has 4 * ROW_QUADS rows and 4 * COLUMN_QUADS columns. With 0, it has one result, and no tiles are used.
layout(constant_id = 12) const int ROW_QUADS = 1;
layout(constant_id = 13) const int COLUMN_QUADS = 1;
layout(constant_id = 14) const bool CONVOLVES = false;
layout(constant_id = 15) const int KNOWN_SIDE = 0; // Of a square window, so that dividing by it is cheap.
// Whether the elements lie side by side along the depth, so that neighbouring invocations should fetch along it.
layout(constant_id = 16) const bool LEFT_IS_DEEP = true;
layout(constant_id = 17) const bool RIGHT_IS_DEEP = false;

const int SIDE = 16; // Of the group, and also the depth of a tile.
#ifdef IS_WIDE
const int MOST_QUADS = 1;
#else
const int MOST_QUADS = 2;
#endif
// One more than is needed, so that a column is spread over the banks.
shared T4 leftTile[SIDE][SIDE * MOST_QUADS + 1];
shared T4 rightTile[SIDE][SIDE * MOST_QUADS + 1];

int rows, columns, depth;
ivec2 taps;
ivec4 origin;

T elementOf(int slot, int address) {
#ifdef IS_WIDE
    return valueOf(pairs[slot].at[address]);
#else
    return valueOf(uvec2(words[slot].at[address], 0));
#endif
}

ivec2 resultAt(int column) {
    const int down = CONVOLVES ? column / axes[ALONG].size : 0;
    return ivec2(down, column - down * axes[ALONG].size);
}

ivec4 stepsToDepth(int level, out ivec2 tap) {
    const int line = level / taps.y, channel = line / taps.x;
    tap = ivec2(line - channel * taps.x, level - line * taps.y);
    return axes[CHANNEL].strides * channel + stepsToTap(tap);
}

T leftAt(int row, int level) {
    ivec2 tap;
    const int address = origin[1] + axes[ROW].strides[1] * row + stepsToDepth(level, tap)[1];
    return row < rows && level < depth ? elementOf(1, address) : T(0);
}

T rightAt(int column, int level) {
    ivec2 tap;
    const ivec2 result = resultAt(column);
    const int address = origin[2] + stepsToResult(result)[2] + stepsToDepth(level, tap)[2];
    const bool isPadding = CONVOLVES && !isInImage(cornerOf(result) + reachOf(tap));
    return column < columns && level < depth && !isPadding ? elementOf(2, address) : T(0);
}

void keep(int row, int column, T sum) {
    if (row >= rows || column >= columns)
        return;
    const int address = origin[0] + axes[ROW].strides[0] * row + stepsToResult(resultAt(column))[0];
    const uvec2 bits = bitsOf(continues ? elementOf(0, address) + sum : sum);
#ifdef IS_WIDE
    pairs[0].at[address] = bits;
#else
    words[0].at[address] = bits.x;
#endif
}

void multiplyDirectly() {
    const int matrix = invocationIndex() / (rows * columns), within = invocationIndex() % (rows * columns);
    if (matrix >= parallelCount)
        return;
    origin = parallelAddress(matrix);
    T sum = T(0);
    for (int level = 0; level < depth; ++level)
        sum += leftAt(within / columns, level) * rightAt(within % columns, level);
    keep(within / columns, within % columns, sum);
}

#define QUAD(at, first, level) T4(at(first, level), at(first + 1, level), at(first + 2, level), at(first + 3, level))

void multiplyTiles() {
    const ivec2 tileSize = 4 * SIDE * ivec2(ROW_QUADS, COLUMN_QUADS);
    const ivec2 tiles = (ivec2(rows, columns) + tileSize - 1) / tileSize;
    const ivec2 corner = ivec2(groupIndex() / tiles.y % tiles.x, groupIndex() % tiles.y) * tileSize;
    origin = parallelAddress(groupIndex() / tiles.y / tiles.x);
    const ivec2 own = ivec2(gl_LocalInvocationIndex / SIDE, gl_LocalInvocationIndex % SIDE);
    const ivec2 leftPlace = LEFT_IS_DEEP ? own.yx : own, rightPlace = RIGHT_IS_DEEP ? own.yx : own; // Level, and quad.

    T4 sums[4 * MOST_QUADS][MOST_QUADS];
    [[unroll]] for (int each = 0; each < 4 * MOST_QUADS * MOST_QUADS; ++each)
        sums[each / MOST_QUADS][each % MOST_QUADS] = T4(0);
    // Each turn fetches the next tiles while it multiplies those that the turn before has fetched.
    for (int level = 0; level < depth + SIDE; level += SIDE) {
        T4 nextLeft[MOST_QUADS], nextRight[MOST_QUADS];
        [[unroll]] for (int quad = 0; quad < MOST_QUADS; ++quad) {
            const ivec2 first = corner + 4 * (quad * SIDE + ivec2(leftPlace.y, rightPlace.y));
            nextLeft[quad] = quad < ROW_QUADS ? QUAD(leftAt, first.x, level + leftPlace.x) : T4(0);
            nextRight[quad] = quad < COLUMN_QUADS ? QUAD(rightAt, first.y, level + rightPlace.x) : T4(0);
        }
        if (level > 0) {
            for (int within = 0; within < SIDE; ++within) {
                [[unroll]] for (int row = 0; row < 4 * MOST_QUADS; ++row)
                    [[unroll]] for (int quad = 0; quad < MOST_QUADS; ++quad)
                        if (row / 4 < ROW_QUADS && quad < COLUMN_QUADS)
                            sums[row][quad] += leftTile[within][row / 4 * SIDE + own.x][row % 4] *
                                               rightTile[within][quad * SIDE + own.y];
            }
        }
        barrier();
        [[unroll]] for (int quad = 0; quad < MOST_QUADS; ++quad) {
            leftTile[leftPlace.x][quad * SIDE + leftPlace.y] = nextLeft[quad];
            rightTile[rightPlace.x][quad * SIDE + rightPlace.y] = nextRight[quad];
        }
        barrier();
    }
    [[unroll]] for (int row = 0; row < 4 * MOST_QUADS; ++row)
        [[unroll]] for (int quad = 0; quad < MOST_QUADS; ++quad)
            if (row / 4 < ROW_QUADS && quad < COLUMN_QUADS)
                for (int lane = 0; lane < 4; ++lane)
                    keep(corner.x + 4 * (row / 4 * SIDE + own.x) + row % 4, corner.y + 4 * (quad * SIDE + own.y) + lane,
                         sums[row][quad][lane]);
}

void main() {
    if (groupIndex() >= groups)
        return;
    taps = KNOWN_SIDE > 0 ? ivec2(KNOWN_SIDE) : ivec2(axes[TAP_DOWN].size, axes[TAP_ALONG].size);
    rows = axes[ROW].size;
    columns = axes[DOWN].size * axes[ALONG].size;
    depth = axes[CHANNEL].size * taps.x * taps.y;
    if (ROW_QUADS == 0)
        multiplyDirectly();
    else
        multiplyTiles();
}
