#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <stdexcept>
#include <utility>

namespace loupe {

/// A vector of numbers that needs no allocation for the first `Room` of them. An op on a small tensor would otherwise
/// spend most of its time allocating shapes. Unlike std::vector's, its iterators do not survive a move.
template <std::integral T, std::uint32_t Room>
class SmallVector {
public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    SmallVector() = default;
    explicit SmallVector(std::size_t count, T value = 0) { resize(count, value); }
    SmallVector(std::initializer_list<T> values) : SmallVector(values.begin(), values.end()) {}

    template <std::input_iterator Iterator>
    SmallVector(Iterator first, Iterator last) {
        for (; first != last; ++first)
            push_back(static_cast<T>(*first));
    }

    SmallVector(const SmallVector& other) : m_items(other.m_items), m_size(other.m_size) {
        if (other.isOnHeap())
            copyToHeap(other.data(), other.m_capacity);
    }

    SmallVector(SmallVector&& other) noexcept
        : m_items(other.m_items), m_size(std::exchange(other.m_size, 0)),
          m_capacity(std::exchange(other.m_capacity, Room)) {}

    SmallVector& operator=(SmallVector other) noexcept {
        std::swap(m_items, other.m_items);
        std::swap(m_size, other.m_size);
        std::swap(m_capacity, other.m_capacity);
        return *this;
    }

    ~SmallVector() {
        if (isOnHeap())
            delete[] m_items.heap;
    }

    T* data() { return isOnHeap() ? m_items.heap : +m_items.here; }
    const T* data() const { return isOnHeap() ? m_items.heap : +m_items.here; }
    std::size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }

    T* begin() { return data(); }
    T* end() { return data() + m_size; }
    const T* begin() const { return data(); }
    const T* end() const { return data() + m_size; }
    auto rbegin() { return std::reverse_iterator(end()); }
    auto rend() { return std::reverse_iterator(begin()); }
    auto rbegin() const { return std::reverse_iterator(end()); }
    auto rend() const { return std::reverse_iterator(begin()); }

    T& operator[](std::size_t place) { return data()[place]; }
    const T& operator[](std::size_t place) const { return data()[place]; }
    T& at(std::size_t place) { return data()[checked(place)]; }
    const T& at(std::size_t place) const { return data()[checked(place)]; }
    T& front() { return *begin(); }
    T& back() { return end()[-1]; }
    const T& front() const { return *begin(); }
    const T& back() const { return end()[-1]; }

    void reserve(std::size_t count) {
        if (count > m_capacity)
            grow(count);
    }

    void resize(std::size_t count, T value = 0) {
        reserve(count);
        for (std::size_t place = m_size; place < count; ++place)
            data()[place] = value;
        m_size = static_cast<std::uint32_t>(count);
    }

    void push_back(T value) {
        reserve(size() + 1);
        data()[m_size++] = value;
    }

    T& emplace_back(T value = 0) {
        push_back(value);
        return back();
    }

    void pop_back() { --m_size; }
    void clear() { m_size = 0; }

    T* insert(const T* before, std::initializer_list<T> values) { return insertAll(before, values); }
    T* insert(const T* before, T value) { return insertAll(before, {value}); }
    T* insert(const T* before, std::size_t count, T value) { return insertAll(before, SmallVector(count, value)); }

    template <std::input_iterator Iterator>
    T* insert(const T* before, Iterator first, Iterator last) {
        return insertAll(before, {first, last});
    }

    T* erase(T* item) { return erase(item, item + 1); }
    T* erase(T* first, T* last) {
        m_size = static_cast<std::uint32_t>(std::shift_left(first, end(), last - first) - begin());
        return first;
    }

    void removeIf(const auto& isUnwanted) { erase(std::remove_if(begin(), end(), isUnwanted), end()); }

    friend bool operator==(const SmallVector& a, const SmallVector& b) {
        return std::ranges::equal(a, b, std::equal_to());
    }

    friend auto operator<=>(const SmallVector& a, const SmallVector& b) {
        return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    bool isOnHeap() const { return m_capacity > Room; }
    std::size_t checked(std::size_t place) const {
        return place < m_size ? place : throw std::out_of_range("there is no such axis");
    }

    // In small_vector.cpp, so that what is inlined stays short.
    void copyToHeap(const T* values, std::size_t capacity);
    void grow(std::size_t count);
    T* insertAll(const T* before, const SmallVector& values);

    union {
        T here[Room];
        T* heap;
    } m_items = {};
    std::uint32_t m_size = 0;
    std::uint32_t m_capacity = Room;
};

using Integers = SmallVector<std::int64_t, 4>;

} // namespace loupe
