#version 450
// Operand 0 is the running sum of operand 1 along the named axis, which starts from operand 2.

#include "nest.glsl"
#include "team.glsl"

void main() {
    if (groupIndex() >= groups)
        return;
    const int line = groupIndex() * TEAMS + teamIndex();
    const ivec4 first = parallelAddress(min(line, parallelCount - 1)), step = axes[0].strides;
    const int self = int(gl_LocalInvocationIndex), lane = laneIndex();

    T carried = load(2, first[2]);
    for (int start = 0; start < axes[0].size; start += LANES) {
        const int at = start + lane;
        const bool isThere = line < parallelCount && at < axes[0].size;
        T sum = isThere ? load(1, first[1] + at * step[1]) : T(0);
        T ofAll = sum;
        // Partners swap the sums of their halves, and the later one adds that to its own.
        for (int apart = 1; apart < LANES; apart *= 2) {
            values[self] = ofAll;
            barrier();
            const T other = values[self ^ apart * LANE_STEP];
            barrier();
            sum = (lane & apart) != 0 ? other + sum : sum;
            ofAll += other;
        }
        if (isThere)
            store(0, first[0] + at * step[0], carried + sum);
        carried += ofAll;
    }
}
