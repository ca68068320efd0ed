#include "engine/cpu/simd/functions.h"
#include "engine/cpu/tiles.h"
#include "engine/cpu/types.h"

namespace loupe::cpu {

void run(const kernel::CumulativeSum& /*sum*/, const Call& call) {
    const Scalar type = kernel::computeType(call.outputs[0].type);
    withComputeType(type, [&]<typename T>(T) {
        forEachLine(call, type, type, [](const std::byte* input, std::byte* output, std::int64_t length) {
            std::conditional_t<std::is_same_v<T, float>, double, decltype(wrapping(T()))> sum = 0;
            for (std::int64_t index = 0; index < length; ++index) {
                sum += wrapping(reinterpret_cast<const T*>(input)[index]);
                reinterpret_cast<T*>(output)[index] = static_cast<T>(sum);
            }
        });
    });
}

void run(const kernel::Softmax& softmax, const Call& call) {
    const Scalar type = kernel::computeType(call.outputs[0].type);
    forEachLine(call, type, type, [&](const std::byte* input, std::byte* output, std::int64_t length) {
        simd::softmax(type, input, output, length, softmax.logarithm);
    });
}

} // namespace loupe::cpu
