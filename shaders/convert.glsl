// Casts between element types, with the CPU's rounding. An element is its bits, low word first, so that every device
// can read and write every type.

// As Scalar in engine/tensor/dtype.h.
const uint Bool = 0, Int8 = 1, Int16 = 2, Int32 = 3, Int64 = 4, UInt8 = 5, UInt16 = 6, UInt32 = 7, UInt64 = 8,
           Float16 = 14, BFloat16 = 15, Float32 = 16, Float64 = 17;

// Macros, so that of a specialization constant they make another, which a driver folds before it optimises.
#define BITS_IN(type)                                                                                                  \
    (type == Bool || type == Int8 || type == UInt8                            ? 8                                      \
     : type == Int16 || type == UInt16 || type == Float16 || type == BFloat16 ? 16                                     \
     : type == Int32 || type == UInt32 || type == Float32                     ? 32                                     \
                                                                              : 64)
#define FITS_INT(type) (type <= UInt16 && type != Int64)
#define FITS_FLOAT(type) (type >= Float16 && type <= Float32)

uvec2 shiftedLeft(uvec2 bits, int by) {
    const int within = by & 31;
    const uvec2 moved = uvec2(bits.x << within, bits.y << within | bits.x >> 1 >> (31 - within));
    return by < 32 ? moved : uvec2(0, by < 64 ? moved.x : 0);
}

uvec2 shiftedRight(uvec2 bits, int by) {
    const int within = by & 31;
    const uvec2 moved = uvec2(bits.x >> within | bits.y << 1 << (31 - within), bits.y >> within);
    return by < 32 ? moved : uvec2(by < 64 ? moved.y : 0, 0);
}

uvec2 plus(uvec2 a, uvec2 b) { return a + b + uvec2(0, a.x + b.x < a.x); }
uvec2 negated(uvec2 bits) { return plus(~bits, uvec2(1, 0)); }

// An integer becomes one of 64 bits, and a float of 16 bits one of 32.
uvec2 widened(uint type, uvec2 bits) {
    if (type >= Int8 && type <= Int32) {
        const int value = bitfieldExtract(int(bits.x), 0, BITS_IN(type));
        return uvec2(value, value >> 31);
    }
    if (type == Float16) {
        const uint size = bits.x & 0x7fffu;
        const uint wide = size < 0x400u ? floatBitsToUint(float(size) / 16777216.0)
                                        : (size << 13) + (size < 0x7c00u ? 0x38000000u : 0x70000000u);
        return uvec2(wide | (bits.x & 0x8000u) << 16, 0);
    }
    return type == Bool ? uvec2(bits.x != 0, 0) : type == BFloat16 ? uvec2(bits.x << 16, 0) : bits;
}

// To the nearest, and from a tie to the even one.
uint roundedOff(uint bits, uint dropped) { return (bits + (1u << dropped - 1) - 1 + (bits >> dropped & 1)) >> dropped; }

// The reverse of widened. How packHalf2x16 rounds is up to the driver.
uvec2 narrowed(uint type, uvec2 bits) {
    const uint size = bits.x & 0x7fffffffu;
    if (type == Float16) {
        const uint halved = size > 0x7f800000u    ? 0x7e00u
                            : size >= 0x38800000u ? min(roundedOff(size - 0x38000000u, 13), 0x7c00u)
                                                  : uint(roundEven(uintBitsToFloat(size) * 16777216.0));
        return uvec2(halved | bits.x >> 16 & 0x8000u, 0);
    }
    if (type == BFloat16)
        return uvec2(size > 0x7f800000u ? bits.x >> 16 | 0x40u : roundedOff(bits.x, 16), 0);
    return BITS_IN(type) == 64 ? bits : uvec2(bitfieldExtract(bits.x, 0, BITS_IN(type)), 0);
}

// Any number, as magnitude * 2^exponent.
struct Exact {
    bool negative;
    bool finite; // If not, a magnitude of 0 is infinity, and any other is NaN.
    uvec2 magnitude;
    int exponent;
};

Exact exactOf(uint type, uvec2 wide) {
    if (type < Float16) {
        const bool negative = type != UInt64 && int(wide.y) < 0;
        return Exact(negative, true, negative ? negated(wide) : wide, 0);
    }
    const int places = type == Float64 ? 52 : 23, bias = type == Float64 ? 1023 : 127;
    const uvec2 top = shiftedRight(wide, places);
    const int field = int(top.x) & (2 * bias + 1);
    const uvec2 hidden = uvec2(field != 0 && field != 2 * bias + 1, 0);
    return Exact(top.x > 2 * bias + 1, field != 2 * bias + 1, wide ^ shiftedLeft(top ^ hidden, places),
                 max(field, 1) - bias - places);
}

int leadingPower(Exact number) {
    return number.exponent + (number.magnitude.y != 0 ? 32 + findMSB(number.magnitude.y) : findMSB(number.magnitude.x));
}

// What does not fit becomes the smallest integer, as on x86.
uvec2 integerOf(uint type, Exact number) {
    const int limit = FITS_INT(type) ? 31 : type == UInt64 && !number.negative ? 64 : 63;
    if (!number.finite || leadingPower(number) >= limit)
        return FITS_INT(type) ? uvec2(0x80000000u, 0) : uvec2(0, 0x80000000u);
    const uvec2 whole = shiftedRight(shiftedLeft(number.magnitude, max(number.exponent, 0)), max(-number.exponent, 0));
    return number.negative ? negated(whole) : whole;
}

uvec2 realOf(uint type, Exact number) {
    const int places = type == Float64 ? 52 : 23, bias = type == Float64 ? 1023 : 127;
    const uvec2 sign = shiftedLeft(uvec2(number.negative ? 2 * bias + 2 : 0, 0), places);
    const bool isZero = number.magnitude == uvec2(0);
    const int power = max(leadingPower(number), 1 - bias);
    if (!number.finite || power > bias)
        return sign | shiftedLeft(uvec2(4 * bias + 2 + int(!number.finite && !isZero), 0), places - 1);
    const int dropped = power - places - number.exponent;
    uvec2 kept = shiftedRight(shiftedLeft(number.magnitude, max(-dropped, 0)), max(dropped, 0));
    const uvec2 rest = dropped > 0 && dropped <= 64 ? shiftedLeft(number.magnitude, 64 - dropped) : uvec2(0);
    kept = plus(kept, uvec2(int(rest.y) < 0 && (rest != uvec2(0, 0x80000000u) || (kept.x & 1) != 0), 0));
    // The leading bit of what is kept adds the missing 1 to the exponent.
    return isZero ? sign : sign | plus(kept, shiftedLeft(uvec2(power + bias - 1, 0), places));
}

// Only a MIXED build casts between floats and 64-bit types. That is most of its code, which a driver must read.
uvec2 converted(uint from, uint to, uvec2 bits) {
    if (from == to)
        return bits;
    uvec2 wide = widened(from, bits);
    if (to == Bool) // The sign is shifted out of a float.
        return uvec2((from == Float64 ? wide << uvec2(0, 1) : wide << int(FITS_FLOAT(from))) != uvec2(0), 0);
    const float single = uintBitsToFloat(wide.x);
    if (FITS_INT(from) && FITS_FLOAT(to))
        wide.x = floatBitsToUint(float(int(wide.x)));
    else if (FITS_FLOAT(from) && FITS_INT(to))
        wide.x = abs(single) < 2147483648.0 ? uint(int(single)) : 0x80000000u;
#ifdef BUILD_float64
    else if (FITS_FLOAT(from) && to == Float64)
        wide = bitsOf(double(single));
#endif
#ifdef MIXED
    else if ((from >= Float16 || to >= Float16) && !(FITS_FLOAT(from) && FITS_FLOAT(to))) {
        const Exact number = exactOf(from, wide);
        wide = to < Float16 ? integerOf(to, number) : realOf(to, number);
    }
#endif
    return narrowed(to, wide);
}
