#include "engine/platform/memory.h"

#include "engine/platform/error.h"
#include "engine/platform/os/os.h"
#include "engine/platform/own_of_thread.h"
#include "engine/platform/text.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <ranges>
#include <utility>
#include <vector>

namespace loupe {
namespace {

constexpr std::size_t hugePage = 2 << 20;
constexpr std::size_t smallestKept = 128 << 10;
constexpr std::size_t smallestAligned = 256; // An aligned allocation takes several times as long.
constexpr std::align_val_t vectorAlignment{64};

constexpr std::size_t largestIdleScratch = 4 << 20;
constexpr std::size_t mostIdleScratches = 12;
std::vector<Memory>& idleScratches() {
    return ownOfThread<std::vector<Memory>>();
}

bool isMapped(std::size_t size, Filling filling) {
    return size >= (filling == Filling::Blank ? smallestKept : hugePage);
}

/// Whole huge pages if that wastes little. Otherwise one of a few sizes, so that a kept block is likely to fit again.
std::size_t mappedSize(std::size_t size) {
    const auto roundedUp = [size](std::size_t unit) { return (size + unit - 1) / unit * unit; };
    return roundedUp(hugePage) - size <= size / 3 ? roundedUp(hugePage) : roundedUp(smallestKept / 2);
}

class KeptBlocks {
public:
    /// Null if none has that size.
    std::byte* take(std::size_t size) {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::ranges::find(std::views::reverse(blocks()), size, &Bytes::size);
        if (found.base() == blocks().begin())
            return nullptr;
        std::byte* data = found->data();
        std::shift_left(found.base() - 1, blocks().end(), 1);
        --m_count;
        m_bytes -= size;
        return data;
    }

    void keep(Bytes block) {
        static const auto budget = static_cast<std::size_t>(std::min<std::int64_t>(os::physicalMemory() / 32, 1 << 30));
        if (block.size() > budget)
            return os::unmapPages(block.data(), block.size());
        const std::scoped_lock lock(m_mutex);
        trimTo(budget - block.size());
        m_blocks[m_count++] = block;
        m_bytes += block.size();
    }

    void clear() {
        const std::scoped_lock lock(m_mutex);
        trimTo(0);
    }

private:
    std::span<Bytes> blocks() { return std::span(m_blocks).first(m_count); }

    /// It also leaves room for one more.
    void trimTo(std::size_t budget) {
        std::size_t dropped = 0;
        for (; m_bytes > budget || m_count - dropped == m_blocks.size(); ++dropped) {
            os::unmapPages(m_blocks[dropped].data(), m_blocks[dropped].size());
            m_bytes -= m_blocks[dropped].size();
        }
        std::shift_left(blocks().begin(), blocks().end(), static_cast<std::ptrdiff_t>(dropped));
        m_count -= dropped;
    }

    std::mutex m_mutex;
    std::array<Bytes, 1024> m_blocks; ///< The oldest first. There is room for all that a run of a model frees.
    std::size_t m_count = 0;
    std::size_t m_bytes = 0;
};

/// Never destroyed, since memory is freed until the very end.
KeptBlocks& keptBlocks() {
    static auto* const kept = new KeptBlocks();
    return *kept;
}

} // namespace

void releaseKeptMemory() {
    keptBlocks().clear();
}

void requireMemory(std::int64_t size) {
    static const std::int64_t physical = os::physicalMemory();
    if (size < 0 || size > physical)
        failLimit("{} is more than this machine's {} of memory", byteSize(size), byteSize(physical));
}

Memory::Memory(std::int64_t size, Filling filling) {
    requireMemory(size);
    const auto bytes = static_cast<std::size_t>(size);
    if (isMapped(bytes, filling)) {
        std::byte* kept = filling == Filling::Blank ? keptBlocks().take(mappedSize(bytes)) : nullptr;
        m_data = {kept ? kept : os::mapPages(mappedSize(bytes)), Release{bytes, filling}};
    } else {
        void* const block = bytes < smallestAligned ? ::operator new(bytes) : ::operator new(bytes, vectorAlignment);
        m_data = {static_cast<std::byte*>(block), Release{bytes, filling}};
        if (filling == Filling::Zeros)
            std::memset(m_data.get(), 0, bytes);
    }
}

void Memory::Release::operator()(std::byte* data) const {
    if (size < smallestAligned)
        ::operator delete(data);
    else if (!isMapped(size, filling))
        ::operator delete(data, vectorAlignment);
    else if (filling == Filling::Blank)
        keptBlocks().keep({data, mappedSize(size)});
    else
        os::unmapPages(data, mappedSize(size));
}

void Scratch::giveBack() {
    std::vector<Memory>& idle = idleScratches();
    if (m_memory.size() <= largestIdleScratch && idle.size() < idle.capacity())
        idle.push_back(std::move(m_memory));
}

std::byte* Scratch::reserve(std::size_t bytes) {
    if (m_memory.size() == 0) {
        std::vector<Memory>& idle = idleScratches();
        idle.reserve(mostIdleScratches); // So that giving it back cannot throw.
        if (!idle.empty()) {
            m_memory = std::move(idle.back());
            idle.pop_back();
        }
    }
    if (bytes > m_memory.size())
        m_memory = Memory(static_cast<std::int64_t>(bytes));
    return m_memory.bytes().data();
}

} // namespace loupe
