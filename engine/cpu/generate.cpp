#include "engine/cpu/tiles.h"
#include "engine/cpu/types.h"
#include "engine/platform/checked.h"

#include <numbers>

namespace loupe::cpu {
namespace {

/// Sets element i of the one-dimensional output to `valueAt(i)`, which is of `type`.
template <typename ValueAt>
void generate(const Call& call, Scalar type, const ValueAt& valueAt) {
    constexpr std::int64_t tileElements = 4096;
    constexpr std::int64_t taskElements = 1 << 19;
    const Layout& layout = call.outputs[0].layout;
    call.forEachTask(divideRoundingUp(layout.shape[0], taskElements), [&](std::int64_t task) {
        TileWriter writer(call.outputs[0], type);
        const std::int64_t end = std::min((task + 1) * taskElements, layout.shape[0]);
        for (std::int64_t first = task * taskElements; first < end; first += tileElements) {
            const Tile tile{first * layout.strides[0], 1, 0, std::min(tileElements, end - first), layout.strides[0]};
            auto* values = reinterpret_cast<decltype(valueAt(0))*>(writer.begin(tile).data);
            for (std::int64_t index = 0; index < tile.columns; ++index)
                values[index] = valueAt(first + index);
            writer.finish();
        }
    });
}

/// The mixing function of SplitMix64.
std::uint64_t scrambled(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
    return bits ^ (bits >> 31);
}

int significandBits(Scalar type) {
    switch (type) {
    case Scalar::Float64: return 53;
    case Scalar::Float32: return 24;
    case Scalar::Float16: return 11;
    case Scalar::BFloat16: return 8;
    default: return 3;
    }
}

} // namespace

void run(const kernel::Sequence& sequence, const Call& call) {
    std::visit(
        [&]<typename T>(kernel::Sequence::Steps<T> steps) {
            generate(call, std::is_integral_v<T> ? Scalar::Int64 : Scalar::Float64, [steps](std::int64_t index) {
                return static_cast<T>(wrapping(steps.start) + wrapping(static_cast<T>(index)) * wrapping(steps.step));
            });
        },
        sequence.steps);
}

void run(const kernel::Random& random, const Call& call) {
    const auto bitsAt = [stream = scrambled(random.seed), first = random.first](std::int64_t index) {
        return scrambled(stream + (first + index + 1) * 0x9e37'79b9'7f4a'7c15);
    };
    if (random.normal) { // By Box and Muller, with one half of the bits for the radius and the other for the angle.
        return generate(call, Scalar::Float64, [&](std::int64_t index) {
            const std::uint64_t bits = bitsAt(index);
            const double radius = std::sqrt(-2 * std::log((static_cast<double>(bits >> 32) + 0.5) * 0x1p-32));
            return radius * std::cos(static_cast<double>(bits & 0xffff'ffff) * (0x1p-31 * std::numbers::pi));
        });
    }
    // No more bits than the type holds, or a value could round up to 1.
    const int bits = significandBits(call.outputs[0].type);
    generate(call, Scalar::Float64, [&, unit = std::ldexp(1.0, -bits)](std::int64_t index) {
        return static_cast<double>(static_cast<std::int64_t>(bitsAt(index) >> (64 - bits))) * unit;
    });
}

} // namespace loupe::cpu
