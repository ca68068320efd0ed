#pragma once

#include "engine/platform/os/os.h"

namespace loupe {

/// A file as it was when it was opened. Thread-safe.
///
/// It is read by position and never mapped, because a mapped file that shrinks ends the process.
/// All files share a small pool of handles, so that a model may have more shards than a process has descriptors.
class File {
public:
    explicit File(std::filesystem::path path);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    const os::FileStamp& stamp() const { return m_stamp; }
    std::int64_t size() const { return m_stamp.size; }

    /// Throws FileChanged if the bytes are no longer there.
    void read(std::int64_t offset, Bytes out) const;

    /// Throws FileChanged if the file has been written to, replaced or removed.
    void requireUnchanged() const;

    /// Has each File that is open on `path` keep its handle, so that it can be read after the path leads elsewhere.
    static void holdAllAt(const std::filesystem::path& path);

    /// Closes the idle handles of all that lies at or under `path`. On Windows and NFS, one keeps other programs from
    /// replacing the file, or from renaming or deleting its folder. The next read opens it again.
    static void releaseAllUnder(const std::filesystem::path& path);

private:
    std::shared_ptr<const os::FileHandle> handle() const;
    [[noreturn]] void failChanged(std::string_view how) const;

    std::filesystem::path m_path;
    os::FileStamp m_stamp;
};

/// Takes the place of whatever is at a path, but only once it is whole. Without commit(), it leaves nothing behind.
class NewFile {
public:
    explicit NewFile(const std::filesystem::path& path);

    std::int64_t position() const { return m_position; }
    std::int64_t size() const { return m_size; }
    void seek(std::int64_t position) { m_position = position; }
    void write(ByteView bytes);
    void commit();

private:
    std::filesystem::path m_path;
    os::Draft m_draft;
    std::int64_t m_position = 0;
    std::int64_t m_size = 0;
};

} // namespace loupe
