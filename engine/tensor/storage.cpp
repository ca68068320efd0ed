#include "engine/tensor/storage.h"

#include "engine/tensor/write_journal.h"

namespace loupe {
namespace {

std::atomic<std::uint64_t> storagesMade = 0;

void requireWithin(const Storage& storage, Range range) {
    if (range.size() < 0 || !Range{0, storage.size()}.contains(range))
        fail("bytes {} to {} are outside a storage of {} bytes", range.begin, range.end, storage.size());
}

} // namespace

Storage::Storage(Buffer buffer) : Storage(std::make_shared<Buffer>(std::move(buffer))) {}

Storage::Storage(std::shared_ptr<Buffer> buffer)
    : m_buffer(std::move(buffer)), m_id(storagesMade++), m_size(m_buffer->size()), m_inMemory(!m_buffer->source()) {}

std::shared_ptr<Storage> Storage::lazyClone() const {
    std::shared_ptr<Storage> clone(new Storage(m_buffer));
    clone->m_lastWriter = m_lastWriter;
    return clone;
}

std::shared_ptr<Storage> Storage::loaded(const Job& job) const {
    return std::make_shared<Storage>(m_buffer->copyOf({0, m_size}, job));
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

void Storage::write(Range range, const Buffer::Edit& edit) {
    requireWithin(*this, range);
    if (WriteJournal* journal = WriteJournal::current())
        journal->save(*this, range);
    const auto lock = lockForWriting();
    if (m_buffer.use_count() > 1)
        m_buffer = std::make_shared<Buffer>(m_buffer->duplicate());
    m_buffer->write(range, edit);
}

StorageReader::StorageReader(std::shared_ptr<const Storage> storage, const Job& job)
    : m_storage(std::move(storage)), m_job(&job) {
    const std::shared_lock lock(m_storage->m_mutex);
    m_generation = m_storage->generation();
    if (!m_storage->m_buffer->edited())
        m_uneditedSource = m_storage->m_buffer->source();
}

void StorageReader::read(std::int64_t offset, Bytes out) const {
    requireWithin(*m_storage, {offset, offset + std::ssize(out)});
    m_job->throwIfCancelled();
    const std::shared_lock lock(m_storage->m_mutex);
    if (m_storage->generation() != m_generation)
        throw Cancelled();
    m_storage->m_buffer->read(offset, out, *m_job);
}

} // namespace loupe
