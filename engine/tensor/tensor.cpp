#include "engine/tensor/tensor.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/tensor/byte_order.h"
#include "engine/tensor/gather.h"

namespace loupe {
namespace {

/// Flips the top bit of the last byte of every `period` bytes.
void flipSigns(Bytes bytes, std::size_t period) {
    for (std::size_t last = period - 1; last < bytes.size(); last += period)
        bytes[last] ^= std::byte{0x80};
}

void negateIntegers(Bytes bytes, std::size_t size) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += size) {
        std::uint64_t value = 0;
        std::memcpy(&value, &bytes[offset], size);
        value = 0 - value;
        std::memcpy(&bytes[offset], &value, size);
    }
}

} // namespace

Tensor::Tensor(DType type, Layout layout, std::shared_ptr<Storage> storage)
    : m_type(type), m_layout(std::move(layout)), m_storage(std::move(storage)), m_count(m_layout.count()) {
    if (m_layout.strides.size() != m_layout.shape.size())
        fail("it has {} strides for {} axes", m_layout.strides.size(), m_layout.shape.size());
    for (const std::int64_t stride : m_layout.strides)
        checkedMagnitude(stride);
    checkedMultiply(count(), m_type.size());
    if (const Range used = extent(); !used.empty() && !Range{0, m_storage->size()}.contains(used))
        fail("its elements reach from byte {} to byte {}, outside its storage of {} bytes", grouped(used.begin),
             grouped(used.end), grouped(m_storage->size()));
}

Tensor Tensor::inMemory(DType type, Shape shape, Filling filling) {
    const std::int64_t bytes = checkedMultiply(elementCount(shape), type.size());
    return {type, Layout::rowMajor(std::move(shape), type.size()), std::make_shared<Storage>(Buffer(bytes, filling))};
}

Tensor Tensor::over(SourcePtr source, DType type, Shape shape) {
    return {type, Layout::rowMajor(std::move(shape), type.size()),
            std::make_shared<Storage>(Buffer(std::move(source)))};
}

Tensor Tensor::viewAs(Layout layout) const {
    Tensor view(m_type, std::move(layout), m_storage);
    view.m_origin = m_origin;
    view.m_conjugated = m_conjugated;
    view.m_negated = m_negated;
    return view;
}

Tensor Tensor::withOrigin(std::uint64_t origin) const {
    Tensor view = *this;
    view.m_origin = origin;
    return view;
}

Tensor Tensor::conjugated() const {
    Tensor view = *this;
    view.m_conjugated = !m_conjugated && m_type.typeClass() == TypeClass::Complex;
    return view;
}

Tensor Tensor::negated() const {
    const TypeClass kind = m_type.typeClass();
    if (kind == TypeClass::Bool || kind == TypeClass::Text || (kind == TypeClass::Float && m_type.size() == 1))
        fail("a {} tensor cannot carry the negative flag", m_type.name());
    Tensor view = *this;
    view.m_negated = !m_negated;
    return view;
}

Tensor Tensor::lazyClone() const {
    if (m_storage->inMemory() && count() * m_type.size() < m_storage->size() / 2)
        return copyNow(Job());
    return movedTo(m_storage->lazyClone());
}

Tensor Tensor::movedTo(std::shared_ptr<Storage> storage) const {
    Tensor moved = *this;
    moved.m_storage = std::move(storage);
    return moved;
}

Tensor Tensor::copyNow(const Job& job) const {
    Tensor copy = zeros(m_type.bigEndian(false), shape());
    copy.m_storage->write(copy.extent(), [&](Bytes bytes) { TensorReader(*this, job).read(m_layout, bytes); });
    return copy;
}

TensorReader::TensorReader(const Tensor& tensor, const Job& job) : m_tensor(tensor), m_storage(tensor.storage(), job) {}

void TensorReader::read(const Layout& part, Bytes out) const {
    const DType& type = m_tensor.type();
    gather(m_storage, part, type.size(), out);
    if (type.byteSwapped())
        swapBytes(out, type.wordSize());
    if (m_tensor.isConjugated())
        flipSigns(out, type.size());
    if (m_tensor.isNegated())
        (type.typeClass() == TypeClass::Integer ? negateIntegers : flipSigns)(out, type.wordSize());
}

Bytes TensorReader::read(const Layout& part, Scratch& scratch) const {
    const Bytes bytes = scratch.take(part.count() * m_tensor.type().size());
    read(part, bytes);
    return bytes;
}

std::vector<Element> TensorReader::elements(const Layout& part) const {
    Scratch scratch;
    const std::byte* bytes = read(part, scratch).data();
    const DType& type = m_tensor.type();
    std::vector<Element> values(part.count());
    for (Element& value : values) {
        value = decodeElement(type, bytes);
        bytes += type.size();
    }
    return values;
}

void TensorReader::requireVisitable(const Layout& part) const {
    const std::int64_t count = part.count();
    const bool sparse = m_storage.uneditedSource() && m_storage.uneditedSource()->sparse();
    const std::int64_t stored = m_tensor.storage()->size() / std::max<std::int64_t>(m_tensor.type().size(), 1);
    if (count > limits::expandedElements && (sparse || count > stored))
        failLimit("it expands to {} elements, beyond the limit of 2^32 for a broadcast, overlapping or sparse tensor",
                  grouped(count));
}

} // namespace loupe
