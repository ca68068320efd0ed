#include "engine/ops/host.h"

#include "engine/ops/dispatcher.h"
#include "engine/ops/elementwise.h"
#include "engine/platform/checked.h"

namespace loupe::ops {

std::vector<Element> elements(const Tensor& tensor) {
    requireMemory(checkedMultiply(tensor.count(), 2 * sizeof(Element))); // Whoever asks makes as much again of them.
    return TensorReader(tensor, currentJob()).elements(tensor.layout());
}

Element item(const Tensor& tensor) {
    if (tensor.count() != 1)
        fail("a tensor of {} elements is not one number", tensor.count());
    return elements(tensor).front();
}

Integers integers(const Tensor& tensor) {
    const Tensor wide = contiguous(tensor, Scalar::Int64);
    Integers values(wide.count());
    TensorReader(wide, currentJob()).read(wide.layout(), std::as_writable_bytes(std::span(values)));
    return values;
}

} // namespace loupe::ops
