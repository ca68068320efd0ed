#include "engine/history/memory_ledger.h"

#include "engine/script/interpreter.h"

namespace loupe {
namespace {

using script::ReachableMemory;

struct BufferUse {
    std::int64_t bytes = 0;
    double viewedBytes = 0;
};

using Buffers = std::unordered_map<std::uint64_t, BufferUse>;

Buffers buffersOf(const ReachableMemory& reachable) {
    Buffers buffers;
    for (const auto& [id, found] : reachable.storages()) {
        BufferUse& use = buffers[found.buffer];
        use = {found.bytes, use.viewedBytes + found.viewedBytes};
    }
    return buffers;
}

std::int64_t bytesOnlyIn(const Buffers& these, const Buffers& others) {
    std::int64_t bytes = 0;
    for (const auto& [id, use] : these)
        bytes += others.contains(id) ? 0 : use.bytes;
    return bytes;
}

/// A lazy clone that only the history holds takes no memory, but makes the next write copy its buffer.
std::int64_t bytesPinnedBy(const ReachableMemory& gone, const ReachableMemory& present, const Buffers& presentBuffers) {
    Buffers pinned;
    for (const auto& [id, found] : gone.storages())
        if (!present.storages().contains(id) && presentBuffers.contains(found.buffer))
            pinned[found.buffer].bytes = found.bytes;
    return bytesOnlyIn(pinned, {});
}

} // namespace

MemoryLedger::Balance MemoryLedger::settle(const script::Interpreter& interpreter) {
    script::OpenFiles& open = interpreter.openFiles();
    const ReachableMemory before = std::exchange(
        m_reachable,
        ReachableMemory({interpreter.variables().shared_from_this(), open.shared_from_this()}, m_firstYoungerSerial));
    m_firstYoungerSerial = script::Object::nextSerial();
    for (const ReachableMemory* reachable : {&before, &std::as_const(m_reachable)})
        for (const auto& [id, found] : reachable->storages())
            if (const auto storage = found.storage.lock())
                storage->setRetired(reachable == &before);
    for (const auto& file : std::exchange(m_files, open.files()))
        if (std::ranges::count(m_files, file) == 0)
            file->release();

    const Buffers then = buffersOf(before);
    const Buffers now = buffersOf(m_reachable);
    double shared = 0;
    for (const auto& [id, use] : now)
        shared += use.bytes > 0 ? std::max(0.0, use.viewedBytes - static_cast<double>(use.bytes)) : 0;
    m_use = {bytesOnlyIn(now, {}), static_cast<std::int64_t>(std::min(shared, 4e18)), bytesOnlyIn(now, then),
             bytesOnlyIn(then, now)};
    const std::int64_t objectsGone = std::max<std::int64_t>(before.objectBytes() - m_reachable.olderObjectBytes(), 0);
    const std::int64_t objectsMade = m_reachable.objectBytes() - m_reachable.olderObjectBytes();
    return {m_use, m_use.freed + bytesPinnedBy(before, m_reachable, now) + objectsGone,
            m_use.allocated + bytesPinnedBy(m_reachable, before, then) + objectsMade};
}

} // namespace loupe
