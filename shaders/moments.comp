#version 450
// The statistics of operand 1. Each group writes those of its share to operand 0, as the eight numbers of a Moments.

#include "nest.glsl"

struct Moments {
    double low, high, mean, squares;
    ivec4 counts; // Of what is finite, NaN, infinite and zero.
};

shared Moments ofInvocations[GROUP];

Moments merged(Moments a, Moments b) {
    const double gap = b.mean - a.mean, share = double(b.counts.x) / max(a.counts.x + b.counts.x, 1);
    return Moments(min(a.low, b.low), max(a.high, b.high), a.mean + gap * share,
                   a.squares + b.squares + a.counts.x * share * gap * gap, a.counts + b.counts);
}

void main() {
    if (groupIndex() >= groups)
        return;
    const int self = int(gl_LocalInvocationIndex), share = settings[0].x;
    Moments own = Moments(HIGHEST, LOWEST, 0, 0, ivec4(0));
    double shift = 0, sum = 0;
    for (int at = groupIndex() * share + self; at < min((groupIndex() + 1) * share, parallelCount); at += GROUP) {
        // Not through the device's own conversion, which may take the smallest floats for zero.
        const uvec2 wide = widened(TYPE1, fetch(1, parallelAddress(at)[1]));
        const double value = valueOf(realOf(Float64, exactOf(TYPE1, wide)));
        if (isFinite(value)) {
            shift = own.counts.x == 0 ? value : shift;
            sum += value - shift;
            own.squares += (value - shift) * (value - shift);
            own.low = min(own.low, value);
            own.high = max(own.high, value);
        }
        own.counts += ivec4(isFinite(value), isNan(value), isinf(value), value == 0);
    }
    const double offset = sum / max(own.counts.x, 1);
    own.mean = shift + offset;
    own.squares = max(own.squares - sum * offset, 0);

    for (int apart = GROUP / 2; apart > 0; apart /= 2) {
        ofInvocations[self] = own;
        barrier();
        own = merged(own, ofInvocations[self ^ apart]);
        barrier();
    }
    const double numbers[8] = {own.low, own.high, own.mean, own.squares,
                               own.counts.x, own.counts.y, own.counts.z, own.counts.w};
    if (self == 0)
        for (int number = 0; number < 8; ++number)
            pairs[0].at[offsets[0] + 8 * groupIndex() + number] = bitsOf(numbers[number]);
}
