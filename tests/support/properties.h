#pragma once

#include "engine/tensor/tensor.h"

#include <functional>

/// Seeded property tests, and the random tensors that they share.
namespace loupe::testing {

/// Whether the property holds for a few hundred draws, the same on every run unless RC_PARAMS gives another seed.
/// A property that fails is shrunk and printed.
bool holds(const std::function<void()>& property);

// For use inside a property.
std::int64_t draw(std::int64_t low, std::int64_t high);
void require(bool condition, std::string_view what);

/// Slices, reverses, permutes and broadcasts a layout at random.
Layout drawView(Layout layout);

/// Any strides at all, overlapping ones too, inside a storage of that many bytes.
Layout drawStrides(std::int64_t itemSize, std::int64_t storageBytes);

template <typename T>
Tensor tensorOf(Scalar type, const std::vector<T>& values, Shape shape = {}) {
    std::string bytes(values.size() * sizeof(T), '\0');
    std::ranges::copy(std::as_bytes(std::span(values)), reinterpret_cast<std::byte*>(bytes.data()));
    return Tensor::over(memorySource(std::move(bytes)), type,
                        shape.empty() ? Shape{std::ssize(values)} : std::move(shape));
}

/// In row-major order, and by nothing cleverer than the address of each element.
std::vector<double> valuesOneByOne(const Tensor& tensor, ComplexPart part = ComplexPart::Magnitude);

/// Calls `run` once for each instruction set that this processor has and the kernels were built for.
void forEachSimdTarget(const std::function<void()>& run);

} // namespace loupe::testing
