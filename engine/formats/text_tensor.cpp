#include "engine/formats/text_tensor.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"

namespace loupe {

Tensor textTensor(std::span<const std::string> texts, Shape shape) {
    if (std::ssize(texts) != elementCount(shape))
        fail("the number of its values does not match its shape");
    std::int64_t width = 1;
    for (const std::string& text : texts)
        width = std::max<std::int64_t>(width, std::ssize(text));
    limits::requireTextBytes(checkedMultiply(width, std::ssize(texts)));
    std::string padded;
    for (const std::string& text : texts)
        padded.append(text).append(width - text.size(), '\0');
    return Tensor::over(memorySource(std::move(padded)), DType::text(Scalar::Utf8Text, width), std::move(shape));
}

} // namespace loupe
