#include "engine/formats/writers/encoders.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe {
namespace {

std::string codeOf(const NamedTensor& named) {
    using enum Scalar;
    const DType& type = named.tensor.type();
    const Scalar scalar = type.scalar();
    if (scalar == Utf8Text || scalar == Utf32Text)
        return scalar == Utf8Text ? fmt::format("|S{}", type.size()) : fmt::format("<U{}", type.size() / 4);
    if (!numpyHas(scalar))
        fail("NumPy has no {}, the type of {}; convert it to float32, or use .safetensors or .pt", type.name(),
             quote(named.name));
    const char kind = isUnsigned(scalar) ? 'u' : "bifc"[static_cast<int>(type.typeClass())];
    return fmt::format("{}{}{}", type.size() == 1 ? '|' : '<', kind, type.size());
}

} // namespace

bool numpyHas(Scalar type) {
    return !isInexact(type) || type == Scalar::Float16 || sizeOf(realTypeOf(type)) >= 4;
}

Content npyContent(const NamedTensor& named, const Job& job) {
    const Tensor& tensor = named.tensor;
    Layout turned = tensor.layout();
    std::ranges::reverse(turned.shape);
    std::ranges::reverse(turned.strides);
    const bool byColumns = !tensor.isRowMajor() && turned.isRowMajor(tensor.type().size());
    std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", codeOf(named),
                    byColumns ? "True" : "False", fmt::join(tensor.shape(), ", "), tensor.rank() == 1 ? "," : "");
    const std::string start = std::string("\x93NUMPY\1") + '\0';
    constexpr std::size_t alignment = 64;
    header.append(alignment - 1 - (start.size() + 2 + header.size()) % alignment, ' ').append("\n");
    return {start + bytesOf(static_cast<std::uint16_t>(header.size())) + header,
            byColumns ? tensor.viewAs(turned) : tensor, job};
}

} // namespace loupe
