#version 450
// Operand 0 is a function of operands 1 to 3. An invocation does the elements of the one named axis: one or four.

#include "nest.glsl"
#include "functions.glsl"

layout(constant_id = 13) const int WIDTH = 1;

// The elements, if they can be fetched at once.
uvec4 fetchQuad(int slot, int address) {
    if (ACCESS_OF(slot) != Quads)
        return uvec4(0);
    const int bits = BITS_IN(TYPE_OF(slot));
    const uint quad = uint(address) / 4;
    return bits == 32   ? quadruples[slot].at[quad]
           : bits == 16 ? pairs[slot].at[quad].xxyy >> uvec4(0, 16, 0, 16) & 0xffffu
                        : uvec4(words[slot].at[quad]) >> uvec4(0, 8, 16, 24) & 0xffu;
}

void putQuad(int address, uvec4 elements) {
    const uint quad = uint(address) / 4;
    if (BITS_IN(TYPE0) == 32)
        quadruples[0].at[quad] = elements;
    else if (BITS_IN(TYPE0) == 16)
        pairs[0].at[quad] = elements.xz | elements.yw << 16;
    else
        words[0].at[quad] = elements.x | elements.y << 8 | elements.z << 16 | elements.w << 24;
}

uvec2 resultOf(uvec2 first, uvec2 second, uvec2 third) {
    if (FUNCTION == Copy)
        return converted(TYPE1, TYPE0, first);
    const T a = valueOf(converted(TYPE1, FUNCTION == Where ? Bool : COMPUTED, first));
    const T b = decoded(2, second), c = decoded(3, third);
    const T value = FUNCTION != Where ? applied(a, b, c) : bitsOf(a) != uvec2(0) ? b : c;
    return converted(givesBool() ? Bool : COMPUTED, TYPE0,
                     givesBool() ? uvec2(holds(a, b), 0) : narrowed(COMPUTED, bitsOf(value)));
}

#define ELEMENT(slot, quad) (ACCESS_OF(slot) == Quads ? uvec2(quad[lane], 0) : fetch(slot, at[slot]))

void main() {
    if (invocationIndex() >= parallelCount)
        return;
    const ivec4 first = parallelAddress(invocationIndex());
    const uvec4 a = fetchQuad(1, first[1]), b = fetchQuad(2, first[2]), c = fetchQuad(3, first[3]);
    uvec4 results;
    for (int lane = 0; lane < WIDTH; ++lane) {
        const ivec4 at = first + axes[0].strides * lane;
        const uvec2 result = resultOf(ELEMENT(1, a), ELEMENT(2, b), ELEMENT(3, c));
        if (ACCESS0 == Quads)
            results[lane] = result.x;
        else
            put(0, at[0], result);
    }
    if (ACCESS0 == Quads)
        putQuad(first[0], results);
}
