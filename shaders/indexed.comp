#version 450
// Moves elements between operand 0 and a table, operand 1. Operand 2 says how much further into the table each lies.
// Of a large table only a window is bound, and the elements outside it are left to other launches.

#include "nest.glsl"

// A scatter is done in three steps, so that of several values for one place the last wins: operand 3 has a word for
// each place, which is released, and then claimed with the highest position. The owners write.
const uint Gather = 0, Release = 1, Claim = 2, Write = 3, Accumulate = 4;
layout(constant_id = 12) const uint STEP = 0;

void accumulate(int place, T value) {
#ifdef IS_REAL
    uint before, found = words[1].at[place];
    do {
        before = found;
        found = atomicCompSwap(words[1].at[place], before, floatBitsToUint(uintBitsToFloat(before) + value));
    } while (found != before);
#else
    atomicAdd(words[1].at[place], uint(value));
#endif
}

void main() {
    const int position = invocationIndex();
    if (position >= parallelCount)
        return;
    const ivec4 at = parallelAddress(position);
    const int place = at[1] + int(fetch(2, at[2]).x);
    if (place < 0 || place >= bound[1])
        return;
    if (STEP == Gather)
        put(0, at[0], fetch(1, place));
    else if (STEP == Release)
        words[3].at[offsets[3] + place] = 0;
    else if (STEP == Claim)
        atomicMax(words[3].at[offsets[3] + place], position);
    else if (STEP == Accumulate)
        accumulate(place, valueOf(fetch(0, at[0])));
    else if (words[3].at[offsets[3] + place] == position)
        put(1, place, fetch(0, at[0]));
}
