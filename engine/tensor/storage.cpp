#include "engine/tensor/storage.h"

#include "engine/tensor/write_journal.h"

#include <utility>

namespace loupe {
namespace {

std::atomic<std::uint64_t> storagesMade = 0;
std::atomic<std::uint64_t> buffersMade = 0;

void requireWithin(const Storage& storage, Range range) {
    if (range.size() < 0 || !Range{0, storage.size()}.contains(range))
        fail("bytes {} to {} are outside a storage of {} bytes", range.begin, range.end, storage.size());
}

} // namespace

SharedBuffer::SharedBuffer(Buffer&& buffer) : contents(std::move(buffer)), id(buffersMade++) {}

std::uint64_t SharedBuffer::nextId() {
    return buffersMade;
}

Storage::Storage(Buffer&& buffer) : Storage(std::make_shared<SharedBuffer>(std::move(buffer))) {}

Storage::Storage(std::shared_ptr<SharedBuffer> buffer)
    : m_id(storagesMade++), m_size(buffer->contents.size()), m_inMemory(!buffer->contents.source()) {
    pointTo(std::move(buffer));
}

std::shared_ptr<SharedBuffer> Storage::pointTo(std::shared_ptr<SharedBuffer> buffer) {
    for (const auto& [each, change] : {std::pair(m_buffer.get(), -1), std::pair(buffer.get(), 1)}) {
        if (each) {
            each->storages += change;
            if (m_retired)
                each->retiredStorages += change;
        }
    }
    return std::exchange(m_buffer, std::move(buffer));
}

void Storage::setRetired(bool retired) {
    if (std::exchange(m_retired, retired) != retired)
        m_buffer->retiredStorages += retired ? 1 : -1;
}

std::shared_ptr<Storage> Storage::lazyClone() const {
    std::shared_ptr<Storage> clone(new Storage(m_buffer));
    clone->m_lastWriter = m_lastWriter;
    return clone;
}

std::shared_ptr<Storage> Storage::loaded(const Job& job) const {
    return std::make_shared<Storage>(m_buffer->contents.copyOf({0, m_size}, job));
}

std::uint64_t Storage::nextId() {
    return storagesMade;
}

std::unique_lock<std::shared_mutex> Storage::lockForWriting() {
    ++m_generation; // Readers now stop at their next piece, so they cannot keep the lock from a writer.
    std::unique_lock lock(m_mutex);
    ++m_generation; // Also for a reader that was made just then.
    return lock;
}

const std::byte* Storage::onHost(Range range, const Job& job) const {
    if (m_buffer->contents.replica()) {
        const std::scoped_lock lock(m_buffer->mutex);
        m_buffer->contents.fetch(range, job);
    }
    return m_buffer->contents.memory();
}

std::shared_ptr<DeviceMemory> Storage::onDevice(Range range, DeviceHeap& heap, const Job& job) const {
    const std::scoped_lock lock(m_buffer->mutex);
    return m_buffer->contents.send(range, heap, job);
}

Residency Storage::residency() const {
    const Replica* replica = m_buffer->contents.replica();
    return replica ? replica->residency() : Residency();
}

std::unique_lock<std::shared_mutex> Storage::openDoor(Range range) {
    requireWithin(*this, range);
    WriteJournal* journal = WriteJournal::current();
    // A source's buffer is duplicated without copying a byte, which is the cheapest way to keep it for undo.
    const bool inPlace = m_buffer->storages == 1 && (m_inMemory || !journal || !journal->isYoungerThan(*m_buffer));
    if (journal)
        journal->save(*this, range, inPlace);
    auto lock = lockForWriting();
    if (!inPlace)
        pointTo(std::make_shared<SharedBuffer>(m_buffer->contents.duplicate()));
    return lock;
}

void Storage::write(Range range, const Buffer::Edit& edit) {
    const auto lock = openDoor(range);
    m_buffer->contents.write(range, edit);
}

void Storage::writeOnDevice(Range range, DeviceHeap& heap, const Job& job,
                            const std::function<void(const std::shared_ptr<DeviceMemory>&)>& edit) {
    const auto lock = openDoor(range);
    const std::shared_ptr<DeviceMemory> memory = m_buffer->contents.send(range, heap, job);
    m_buffer->contents.noteWrittenOnDevice(range);
    edit(memory);
}

StorageReader::StorageReader(std::shared_ptr<const Storage> storage, const Job& job)
    : m_storage(std::move(storage)), m_job(&job) {
    const std::shared_lock lock(m_storage->m_mutex);
    m_generation = m_storage->generation();
    if (!m_storage->m_buffer->contents.edited())
        m_uneditedSource = m_storage->m_buffer->contents.source();
}

void StorageReader::requireCurrent() const {
    if (m_storage->generation() != m_generation)
        throw Cancelled();
}

std::shared_ptr<const DeviceMemory> StorageReader::onlyOnDevice(Range range) const {
    const std::shared_lock lock(m_storage->m_mutex);
    const std::shared_lock againstTransfers(m_storage->m_buffer->mutex);
    const Replica* replica = m_storage->m_buffer->contents.replica();
    const bool isThere =
        replica && replica->isOnDevice(range) && !replica->isOnHost(range) && !replica->memory()->heap().isLost();
    return isThere ? replica->memory() : nullptr;
}

void StorageReader::read(std::int64_t offset, Bytes out) const {
    requireWithin(*m_storage, {offset, offset + std::ssize(out)});
    m_job->throwIfCancelled();
    const std::shared_lock lock(m_storage->m_mutex);
    requireCurrent();
    const std::shared_lock againstUndo(m_storage->m_buffer->mutex);
    m_storage->m_buffer->contents.read(offset, out, *m_job);
}

} // namespace loupe
