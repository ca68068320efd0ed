#version 450
// Pools the planes of operand 2 into operand 0. Operand 1 may take the position of each maximum.

#include "nest.glsl"
#include "window.glsl"
#ifdef IS_REAL
#include "math.glsl"
#endif

// As kernel::Pooling.
const uint Max = 0, AverageOfImage = 1, AverageWithPadding = 2;
layout(constant_id = 12) const uint POOLING = 0;

void main() {
    const int width = axes[ALONG].size, area = axes[DOWN].size * width;
    const int plane = invocationIndex() / area, within = invocationIndex() % area;
    if (plane >= parallelCount)
        return;
    const ivec2 result = ivec2(within / width, within % width), corner = cornerOf(result);
    const ivec4 first = parallelAddress(plane) + stepsToResult(result);

    const ivec2 firstSeen = corner + (max(-corner, 0) + DILATION - 1) / DILATION * DILATION;
    int position = firstSeen.x * IMAGE_SIZE.y + firstSeen.y, count = 0;
    T total = POOLING == Max ? LOWEST : T(0);
    for (ivec2 tap = ivec2(0); tap.x < axes[TAP_DOWN].size; ++tap.x) {
        for (tap.y = 0; tap.y < axes[TAP_ALONG].size; ++tap.y) {
            const ivec2 pixel = corner + reachOf(tap);
            const bool isWithinPadding = all(lessThan(pixel, IMAGE_SIZE + PADDING_AFTER));
            count += int(POOLING == AverageOfImage ? isInImage(pixel) : isWithinPadding);
            if (!isInImage(pixel))
                continue;
            const T value = load(2, first[2] + stepsToTap(tap)[2]);
            if (POOLING != Max) {
                total += value;
            } else if (value > total || isNan(value)) {
                total = value;
                position = pixel.x * IMAGE_SIZE.y + pixel.y;
            }
        }
    }
#ifdef IS_REAL
    store(0, first[0], POOLING == Max ? total : quotientOf(total, T(count)));
#else
    store(0, first[0], POOLING == Max ? total : total / T(max(count, 1)));
#endif
    if (ACCESS1 == Strided)
        storePosition(1, first[1], position);
}
