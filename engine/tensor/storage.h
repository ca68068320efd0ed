#pragma once

#include "engine/tensor/buffer.h"

#include <mutex>
#include <shared_mutex>

namespace loupe {

struct Lineage;

/// A buffer, with the storages that point to it. The history may hold it too, which is not sharing.
struct SharedBuffer {
    explicit SharedBuffer(Buffer&& buffer);
    static std::uint64_t nextId();

    Buffer contents;
    const std::uint64_t id; ///< Never used twice, and larger for a younger buffer.
    std::atomic<int> storages = 0;
    std::atomic<int> retiredStorages = 0;
    std::shared_mutex mutex; ///< Against readers: while bytes change sides, and while undo changes them.
};

/// What views share: a write through one of them is seen through all.
///
/// Only the engine thread writes and clones. Any thread may read, through a StorageReader.
class Storage : public std::enable_shared_from_this<Storage> {
public:
    explicit Storage(Buffer&& buffer);
    ~Storage() { pointTo(nullptr); }
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;

    /// A new storage on the same buffer. The first write on either side gives the writer a buffer of its own.
    std::shared_ptr<Storage> lazyClone() const;
    bool sharesBufferWith(const Storage& other) const { return m_buffer == other.m_buffer; }
    std::uint64_t bufferId() const { return m_buffer->id; }

    /// A retired storage is one that only the history holds. It keeps its bytes, but the user shares nothing with it.
    void setRetired(bool retired);
    bool sharesBuffer() const { return m_buffer->storages - m_buffer->retiredStorages > 1; }

    /// A new storage with the same bytes, on the same side.
    std::shared_ptr<Storage> duplicate() const { return std::make_shared<Storage>(m_buffer->contents.duplicate()); }

    /// A new storage in the host's memory, with the same bytes.
    std::shared_ptr<Storage> loaded(const Job& job) const;

    /// Never used twice, and larger for a younger storage.
    std::uint64_t id() const { return m_id; }
    static std::uint64_t nextId();

    std::int64_t size() const { return m_size; }
    bool inMemory() const { return m_inMemory; }

    // The bytes in place, with `range` current, for kernels: only on the engine thread, and until the next write.
    const std::byte* onHost(Range range, const Job& job) const; ///< Null for a source.
    std::shared_ptr<DeviceMemory> onDevice(Range range, DeviceHeap& heap, const Job& job) const;

    /// Only on the engine thread.
    Residency residency() const;

    /// The back end whose kernel last wrote here. Empty if none did.
    std::string_view lastWriter() const { return m_lastWriter; }
    void setLastWriter(std::string_view backend) { m_lastWriter = backend; }

    /// Null unless the op that made it left one. It is set before any other thread can reach the storage.
    const std::shared_ptr<const Lineage>& lineage() const { return m_lineage; }
    void setLineage(std::shared_ptr<const Lineage> lineage) { m_lineage = std::move(lineage); }

    /// Changes with every write. Caches key on it.
    std::uint64_t generation() const { return m_generation; }

    /// The one door for writes. It tells the thread's WriteJournal, un-shares the buffer, cancels the jobs
    /// that are reading this storage, and then lets `edit` change the bytes of `range`.
    void write(Range range, const Buffer::Edit& edit);

    /// The same door, for a storage in memory. `edit` queues the work that changes the bytes.
    void writeOnDevice(Range range, DeviceHeap& heap, const Job& job,
                       const std::function<void(const std::shared_ptr<DeviceMemory>&)>& edit);

private:
    friend class Overwritten;
    friend class StorageReader;
    friend class WriteJournal;
    explicit Storage(std::shared_ptr<SharedBuffer> buffer);

    /// Returns the buffer before.
    std::shared_ptr<SharedBuffer> pointTo(std::shared_ptr<SharedBuffer> buffer);

    /// Stops the readers, and keeps them out while the lock is held.
    std::unique_lock<std::shared_mutex> lockForWriting();
    std::unique_lock<std::shared_mutex> openDoor(Range range);

    mutable std::shared_mutex m_mutex;
    std::shared_ptr<SharedBuffer> m_buffer;
    std::shared_ptr<const Lineage> m_lineage;
    std::atomic<std::uint64_t> m_generation = 0;
    std::uint64_t m_id;
    std::string_view m_lastWriter;
    std::int64_t m_size;
    bool m_inMemory;
    bool m_retired = false;
};

/// Copies bytes out of a storage as it was when the reader was made. Thread-safe.
///
/// Reading is not sharing: a later write copies nothing on a reader's account, and the reader throws Cancelled.
class StorageReader {
public:
    StorageReader(std::shared_ptr<const Storage> storage, const Job& job);

    void read(std::int64_t offset, Bytes out) const;

    /// Null unless all of `range` is on a device, and not all of it on the host. What is found there counts only if
    /// requireCurrent() passes afterwards.
    std::shared_ptr<const DeviceMemory> onlyOnDevice(Range range) const;
    void requireCurrent() const;

    /// The source of the bytes, unless they are in memory or have been edited.
    const SourcePtr& uneditedSource() const { return m_uneditedSource; }
    const Job& job() const { return *m_job; }

private:
    std::shared_ptr<const Storage> m_storage;
    const Job* m_job;
    std::uint64_t m_generation;
    SourcePtr m_uneditedSource;
};

} // namespace loupe
