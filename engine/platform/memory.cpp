#include "engine/platform/memory.h"

#include "engine/platform/error.h"
#include "engine/platform/os.h"
#include "engine/platform/text.h"

#include <array>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace loupe {
namespace {

constexpr std::size_t smallestMapping = 2 << 20;
constexpr std::align_val_t vectorAlignment{64};

constexpr std::size_t largestIdleScratch = 4 << 20;
constexpr std::size_t mostIdleScratches = 12;
thread_local std::vector<Memory> idleScratches;

class KeptBlocks {
public:
    /// Null if none has that size.
    std::byte* take(std::size_t size) {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::ranges::find(m_blocks, size, &Bytes::size);
        return found != m_blocks.end() ? std::exchange(*found, {}).data() : nullptr;
    }

    void keep(Bytes block) {
        static const auto budget = static_cast<std::size_t>(std::min<std::int64_t>(os::physicalMemory() / 32, 1 << 30));
        if (block.size() > budget)
            return os::unmapPages(block.data(), block.size());
        const std::scoped_lock lock(m_mutex);
        const auto gap = std::ranges::find_if(m_blocks.begin(), m_blocks.end() - 1, &Bytes::empty);
        release(*gap);
        std::shift_right(m_blocks.begin(), gap + 1, 1);
        m_blocks.front() = block;
        trimTo(budget);
    }

    void clear() {
        const std::scoped_lock lock(m_mutex);
        trimTo(0);
    }

private:
    static void release(Bytes& block) {
        if (!block.empty())
            os::unmapPages(block.data(), block.size());
        block = {};
    }

    void trimTo(std::size_t budget) {
        for (std::size_t total = 0; Bytes & block : m_blocks) {
            total += block.size();
            if (total > budget)
                release(block);
        }
    }

    std::mutex m_mutex;
    std::array<Bytes, 8> m_blocks; ///< The latest first.
};

constinit KeptBlocks keptBlocks;

} // namespace

void releaseKeptMemory() {
    keptBlocks.clear();
}

void requireMemory(std::int64_t size) {
    static const std::int64_t physical = os::physicalMemory();
    if (size < 0 || size > physical)
        failLimit("{} is more than this machine's {} of memory", byteSize(size), byteSize(physical));
}

Memory::Memory(std::int64_t size, Filling filling) {
    requireMemory(size);
    const auto bytes = static_cast<std::size_t>(size);
    if (bytes >= smallestMapping) {
        std::byte* kept = filling == Filling::Blank ? keptBlocks.take(bytes) : nullptr;
        m_data = {kept ? kept : os::mapPages(bytes), Release{bytes, filling}};
    } else {
        m_data = {static_cast<std::byte*>(::operator new(bytes, vectorAlignment)), Release{bytes, filling}};
        if (filling == Filling::Zeros)
            std::memset(m_data.get(), 0, bytes);
    }
}

void Memory::Release::operator()(std::byte* data) const {
    if (size >= smallestMapping && filling == Filling::Blank)
        keptBlocks.keep({data, size});
    else if (size >= smallestMapping)
        os::unmapPages(data, size);
    else
        ::operator delete(data, vectorAlignment);
}

Scratch::Scratch() {
    idleScratches.reserve(mostIdleScratches); // So that the destructor cannot throw.
    if (!idleScratches.empty()) {
        m_memory = std::move(idleScratches.back());
        idleScratches.pop_back();
    }
}

Scratch::~Scratch() {
    if (m_memory.size() <= largestIdleScratch && idleScratches.size() < mostIdleScratches)
        idleScratches.push_back(std::move(m_memory));
}

std::byte* Scratch::reserve(std::size_t bytes) {
    if (bytes > m_memory.size())
        m_memory = Memory(static_cast<std::int64_t>(bytes));
    return m_memory.bytes().data();
}

} // namespace loupe
