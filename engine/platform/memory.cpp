#include "engine/platform/memory.h"

#include "engine/platform/error.h"
#include "engine/platform/os.h"
#include "engine/platform/text.h"

#include <new>
#include <vector>

namespace loupe {
namespace {

constexpr std::size_t smallestMapping = 2 << 20;
constexpr std::align_val_t vectorAlignment{64};

constexpr std::size_t largestIdleScratch = 4 << 20;
constexpr std::size_t mostIdleScratches = 12;
thread_local std::vector<Memory> idleScratches;

} // namespace

void requireMemory(std::int64_t size) {
    static const std::int64_t physical = os::physicalMemory();
    if (size < 0 || size > physical)
        failLimit("{} is more than this machine's {} of memory", byteSize(size), byteSize(physical));
}

Memory::Memory(std::int64_t size) {
    requireMemory(size);
    const auto bytes = static_cast<std::size_t>(size);
    if (bytes >= smallestMapping) {
        m_data = {os::mapPages(bytes), Release{bytes}};
    } else {
        m_data = {static_cast<std::byte*>(::operator new(bytes, vectorAlignment)), Release{bytes}};
        std::memset(m_data.get(), 0, bytes);
    }
}

void Memory::Release::operator()(std::byte* data) const {
    if (size >= smallestMapping)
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
