#version 450
// Operand 0 is the softmax of operand 1 along the named axis.

#include "nest.glsl"
#include "team.glsl"
#include "math.glsl"

layout(constant_id = 14) const bool LOGARITHM = false;

void main() {
    if (groupIndex() >= groups)
        return;
    const int line = groupIndex() * TEAMS + teamIndex();
    const ivec4 first = parallelAddress(min(line, parallelCount - 1)), step = axes[0].strides;
    const int end = line < parallelCount ? axes[0].size : 0;

    T highest = LOWEST;
    for (int at = laneIndex(); at < end; at += LANES)
        highest = larger(highest, load(1, first[1] + at * step[1]));
    highest = joinedInTeam(Max, Total(highest, 0)).value;
    T sum = T(0);
    for (int at = laneIndex(); at < end; at += LANES)
        sum += exponential(load(1, first[1] + at * step[1]) - highest);
    sum = joinedInTeam(Sum, Total(sum, 0)).value;
    const T logarithmOfSum = logarithm(sum);
    for (int at = laneIndex(); at < end; at += LANES) {
        precise const T shifted = load(1, first[1] + at * step[1]) - highest;
        store(0, first[0] + at * step[0], LOGARITHM ? shifted - logarithmOfSum : quotientOf(exponential(shifted), sum));
    }
}
