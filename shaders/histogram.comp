#version 450
// Counts operand 1 into the bins of operand 0, which are equal, and reach from operand 2 to operand 3.

#include "nest.glsl"

const int MOST_BINS = 2048;
shared uint counts[MOST_BINS];

void main() {
    if (groupIndex() >= groups)
        return;
    const int self = int(gl_LocalInvocationIndex), share = settings[0].x, bins = settings[0].y;
    for (int bin = self; bin < bins; bin += GROUP)
        counts[bin] = 0;
    barrier();
    const T low = load(2, 0), high = load(3, 0), scale = high > low ? T(bins) / (high - low) : T(0);
    for (int at = groupIndex() * share + self; at < min((groupIndex() + 1) * share, parallelCount); at += GROUP) {
        const T value = load(1, parallelAddress(at)[1]);
        if (value >= low && value <= high)
            atomicAdd(counts[min(int((value - low) * scale), bins - 1)], 1);
    }
    barrier();
    for (int bin = self; bin < bins; bin += GROUP)
        if (counts[bin] != 0)
            atomicAdd(words[0].at[offsets[0] + bin], counts[bin]);
}
