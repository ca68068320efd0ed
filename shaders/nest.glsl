// What every shader is given: a nest of loops over four operands. engine/vulkan/launch.cpp fills it in.

#include "types.glsl"
#include "convert.glsl"

const int GROUP = 256;
layout(local_size_x = GROUP) in;

// Where the elements of an operand come from. With Quads, they can also be moved four at a time.
const uint Strided = 0, Quads = 1, Immediate = 2, Address = 3;

layout(constant_id = 0) const uint TYPE0 = 0;
layout(constant_id = 1) const uint TYPE1 = 0;
layout(constant_id = 2) const uint TYPE2 = 0;
layout(constant_id = 3) const uint TYPE3 = 0;
layout(constant_id = 4) const uint ACCESS0 = 0;
layout(constant_id = 5) const uint ACCESS1 = 0;
layout(constant_id = 6) const uint ACCESS2 = 0;
layout(constant_id = 7) const uint ACCESS3 = 0;
layout(constant_id = 8) const uint COMPUTED = 0; // The type that T stands for. It is narrower for bool and uint8.
// The axes come in this order: those that the shader names, the parallel ones, and the serial ones.
layout(constant_id = 9) const int NAMED_AXES = 0;
layout(constant_id = 10) const int PARALLEL_AXES = 0;
layout(constant_id = 11) const int SERIAL_AXES = 0;
// Constants from 12 on are each shader's own.

#define TYPE_OF(slot) (slot == 0 ? TYPE0 : slot == 1 ? TYPE1 : slot == 2 ? TYPE2 : TYPE3)
#define ACCESS_OF(slot) (slot == 0 ? ACCESS0 : slot == 1 ? ACCESS1 : slot == 2 ? ACCESS2 : ACCESS3)

// Addresses count elements, and have a component for each operand.
struct Axis {
    ivec4 strides;
    int size;
    int start; // Of this tile, in the whole axis.
};

layout(binding = 0) uniform Nest {
    ivec4 offsets;
    ivec4 bound; // How many elements of each operand can be reached.
    uvec4 immediateLow;
    uvec4 immediateHigh;
    int parallelCount;
    int serialCount;
    int groups;
    bool continues; // Whether the output holds the result of earlier tiles of the serial axes.
    ivec4 settings[3];
    Axis axes[40];
};

layout(binding = 1) buffer Words { uint at[]; } words[4];
layout(binding = 1) buffer Pairs { uvec2 at[]; } pairs[4];
layout(binding = 1) buffer Quadruples { uvec4 at[]; } quadruples[4];

// The groups stand in rows, since a device limits each side of a dispatch. The last row has some too many.
int groupIndex() { return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x); }
int invocationIndex() { return groupIndex() * GROUP + int(gl_LocalInvocationIndex); }

ivec4 stepsAlong(int first, int count, int position) {
    ivec4 steps = ivec4(0);
    uint rest = position;
    for (int axis = first + count - 1; axis > first; --axis) {
        const uint outer = rest / uint(axes[axis].size);
        steps += axes[axis].strides * int(rest - outer * axes[axis].size);
        rest = outer;
    }
    return count > 0 ? steps + axes[first].strides * int(rest) : steps;
}

ivec4 parallelAddress(int position) { return offsets + stepsAlong(NAMED_AXES, PARALLEL_AXES, position); }
ivec4 serialSteps(int position) { return stepsAlong(NAMED_AXES + PARALLEL_AXES, SERIAL_AXES, position); }

uvec2 fetch(int slot, int address) {
    if (ACCESS_OF(slot) == Immediate)
        return uvec2(immediateLow[slot], immediateHigh[slot]);
    if (ACCESS_OF(slot) == Address)
        return uvec2(address, 0);
    const int bits = BITS_IN(TYPE_OF(slot));
    if (bits == 64)
        return pairs[slot].at[address];
    const uint perWord = 32 / bits;
    return uvec2(bitfieldExtract(words[slot].at[address / perWord], int(address % perWord) * bits, bits), 0);
}

void put(int slot, int address, uvec2 element) {
    const int bits = BITS_IN(TYPE_OF(slot));
    if (bits == 64) {
        pairs[slot].at[address] = element;
    } else if (bits == 32) {
        words[slot].at[address] = element.x;
    } else { // Other invocations write the rest of the word.
        const uint perWord = 32 / bits;
        const int shift = int(address % perWord) * bits;
        atomicAnd(words[slot].at[address / perWord], bitfieldInsert(~0u, 0, shift, bits));
        atomicOr(words[slot].at[address / perWord], element.x << shift);
    }
}

T decoded(int slot, uvec2 element) { return valueOf(converted(TYPE_OF(slot), COMPUTED, element)); }
uvec2 encoded(int slot, T value) { return converted(COMPUTED, TYPE_OF(slot), narrowed(COMPUTED, bitsOf(value))); }

T load(int slot, int address) { return decoded(slot, fetch(slot, address)); }
void store(int slot, int address, T value) { put(slot, address, encoded(slot, value)); }
void storePosition(int slot, int address, int position) {
    put(slot, address, converted(Int32, TYPE_OF(slot), uvec2(position, 0)));
}
