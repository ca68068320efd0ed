#include "engine/platform/small_vector.h"

namespace loupe {

template <std::integral T, std::uint32_t Room>
void SmallVector<T, Room>::copyToHeap(const T* values, std::size_t capacity) {
    if (!std::in_range<std::uint32_t>(capacity))
        throw std::bad_alloc();
    T* const copy = new T[capacity];
    std::copy_n(values, m_size, copy);
    m_items.heap = copy;
    m_capacity = static_cast<std::uint32_t>(capacity);
}

template <std::integral T, std::uint32_t Room>
void SmallVector<T, Room>::grow(std::size_t count) {
    const T* const before = isOnHeap() ? m_items.heap : nullptr;
    copyToHeap(data(), std::max(count, 2 * size()));
    delete[] before;
}

template <std::integral T, std::uint32_t Room>
T* SmallVector<T, Room>::insertAll(const T* before, const SmallVector& values) {
    const std::ptrdiff_t place = before - begin();
    for (const T value : values)
        push_back(value);
    std::rotate(begin() + place, end() - values.size(), end());
    return begin() + place;
}

template class SmallVector<std::int64_t, 4>;
template class SmallVector<int, 4>;

} // namespace loupe
