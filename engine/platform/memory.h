#pragma once

#include "engine/platform/bytes.h"

#include <memory>

namespace loupe {

/// Throws if one allocation of `size` bytes is more than the machine's physical memory.
void requireMemory(std::int64_t size);

/// Blank memory holds anything. It is only for what is wholly written before anyone else can reach it.
enum class Filling : std::uint8_t { Zeros, Blank };

/// Large blank blocks are kept when they are freed, since new pages cost more than the arithmetic that fills them.
/// This gives them back to the system.
void releaseKeptMemory();

/// From 256 bytes on, it starts at a cache line.
class Memory {
public:
    Memory() = default;

    explicit Memory(std::int64_t size, Filling filling = Filling::Zeros);

    Bytes bytes() { return {m_data.get(), size()}; }
    ByteView bytes() const { return {m_data.get(), size()}; }
    std::size_t size() const { return m_data ? m_data.get_deleter().size : 0; }

private:
    struct Release {
        std::size_t size;
        Filling filling;
        void operator()(std::byte* data) const;
    };

    std::unique_ptr<std::byte, Release> m_data;
};

/// Working space with arbitrary contents, lent by the current thread so that it is still in that core's cache.
class Scratch {
public:
    /// This much after what take() returns may be read and written too, so SIMD loops need no tail.
    static constexpr std::size_t slackBytes = 256;

    Scratch() = default;
    ~Scratch() {
        if (m_memory.size() > 0)
            giveBack();
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    /// Invalidates what an earlier call returned.
    template <typename T = std::byte>
    std::span<T> take(std::int64_t count) {
        const auto size = static_cast<std::size_t>(count);
        return {reinterpret_cast<T*>(reserve(size * sizeof(T) + slackBytes)), size};
    }

private:
    std::byte* reserve(std::size_t bytes);
    void giveBack();

    Memory m_memory;
};

} // namespace loupe
