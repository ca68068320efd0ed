#include "engine/platform/os/os.h"

#include "engine/platform/error.h"
#include "engine/platform/paths.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace loupe::os {
namespace {

[[noreturn]] void failSystem(std::string_view action, int code) {
    throw Error(Error::Kind::System,
                phrase("cannot {}: {}", translated(action), std::generic_category().message(code)));
}

FileStamp stampFrom(const struct stat& status) {
#ifdef __APPLE__
    const timespec modified = status.st_mtimespec;
#else
    const timespec modified = status.st_mtim;
#endif
    // Unsigned, because a date beyond the year 2262 may wrap and still tell two versions apart.
    const std::uint64_t nanoseconds = static_cast<std::uint64_t>(modified.tv_sec) * 1'000'000'000 + modified.tv_nsec;
    return {status.st_size, static_cast<std::int64_t>(nanoseconds), status.st_ino};
}

/// The drafts that have names. A handler of signals can take no lock, so there are only so many places.
std::array<std::atomic<const char*>, 64> namedDrafts;

void removeDraftsAndEnd(int signal) {
    for (const auto& draft : namedDrafts)
        if (const char* path = draft)
            ::unlink(path);
    ::signal(signal, SIG_DFL);
    ::raise(signal);
}

void removeAtSignal(const char* path) {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ})
        if (struct sigaction now{}; ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
            ::signal(signal, removeDraftsAndEnd);
    for (auto& draft : namedDrafts)
        if (const char* vacant = nullptr; draft.compare_exchange_strong(vacant, path))
            return;
}

void keepAtSignal(const char* path) {
    for (auto& draft : namedDrafts)
        if (draft == path)
            draft = nullptr;
}

} // namespace

std::vector<std::string> startProgram(int count, char** arguments) {
    return {arguments + std::min(count, 1), arguments + count};
}

std::filesystem::path absolutePath(const std::filesystem::path& path) {
    return absolute(path).lexically_normal();
}

std::filesystem::path realPath(const std::filesystem::path& path) {
    std::error_code missing;
    return canonical(path, missing);
}

FileStamp stampOf(const std::filesystem::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0)
        failSystem(translatable("open it"), errno);
    return stampFrom(status);
}

// Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
FileHandle::FileHandle(const std::filesystem::path& path)
    : m_native(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    const auto descriptor = static_cast<int>(m_native);
    if (descriptor < 0)
        failSystem(translatable("open it"), errno);
    struct stat status{};
    if (::fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(descriptor);
        fail("it is a folder, a pipe or a device, not a regular file");
    }
}

FileHandle::~FileHandle() {
    ::close(static_cast<int>(m_native));
}

FileStamp FileHandle::stamp() const {
    struct stat status{};
    if (::fstat(static_cast<int>(m_native), &status) != 0)
        failSystem(translatable("read it"), errno);
    return stampFrom(status);
}

bool FileHandle::readAt(std::int64_t offset, Bytes out) const {
    constexpr std::size_t largestRead = 1 << 30; // macOS refuses 2 GiB at once.
    while (!out.empty()) {
        const ssize_t count =
            ::pread(static_cast<int>(m_native), out.data(), std::min(out.size(), largestRead), offset);
        if (count == 0)
            return false;
        if (count > 0) {
            out = out.subspan(count);
            offset += count;
        } else if (errno != EINTR) {
            failSystem(translatable("read it"), errno);
        }
    }
    return true;
}

Draft::Draft(std::filesystem::path target) : m_target(std::move(target)) {
    struct stat status{};
    const bool exists = ::stat(m_target.c_str(), &status) == 0;
    // The system would let root write, but whoever took the permission away meant it.
    if (exists && ((status.st_mode & 0222) == 0 || ::faccessat(AT_FDCWD, m_target.c_str(), W_OK, AT_EACCESS) != 0))
        throw Error(Error::Kind::System, translated("cannot write it: it is read-only"));
    const mode_t mode = exists ? 0600 : 0666;
#ifdef O_TMPFILE
    // A file without a name goes even if the process is killed. It is given one through /proc.
    if (::access("/proc/self/fd", F_OK) == 0)
        m_native = ::open((m_target.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
    if (m_native >= 0)
        return;
    m_path = draftPathFor(m_target); // As on NFS and macOS.
    removeAtSignal(m_path.c_str());
    m_native = ::open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (m_native < 0) {
        keepAtSignal(m_path.c_str());
        failSystem(translatable("write it"), errno);
    }
}

Draft::~Draft() {
    ::close(static_cast<int>(m_native));
    if (!m_path.empty()) {
        ::unlink(m_path.c_str());
        keepAtSignal(m_path.c_str());
    }
}

void Draft::writeAt(std::int64_t offset, ByteView bytes) const {
#ifdef __linux__
    // The disk starts on each finished stretch while the next is made, so that little is left for sync().
    constexpr std::int64_t stretch = 8 << 20;
    if (offset / stretch != (offset + std::ssize(bytes)) / stretch)
        ::sync_file_range(static_cast<int>(m_native), 0, offset, SYNC_FILE_RANGE_WRITE);
#endif
    while (!bytes.empty()) {
        const ssize_t count = ::pwrite(static_cast<int>(m_native), bytes.data(), bytes.size(), offset);
        if (count >= 0) {
            bytes = bytes.subspan(count);
            offset += count;
        } else if (errno != EINTR) {
            failSystem(translatable("write it"), errno);
        }
    }
}

void Draft::sync() const {
    if (::fsync(static_cast<int>(m_native)) != 0)
        failSystem(translatable("write it"), errno);
}

void Draft::replaceTarget() {
    const auto descriptor = static_cast<int>(m_native);
    if (struct stat before{}; ::stat(m_target.c_str(), &before) == 0) {
        // What the target allowed its group is not meant for another.
        const bool keepsGroup = ::fchown(descriptor, before.st_uid, before.st_gid) == 0 ||
                                ::fchown(descriptor, static_cast<uid_t>(-1), before.st_gid) == 0;
        ::fchmod(descriptor, before.st_mode & (keepsGroup ? 0777 : 0707));
    }
    if (m_path.empty()) {
        m_path = draftPathFor(m_target);
        removeAtSignal(m_path.c_str());
        const std::string link = fmt::format("/proc/self/fd/{}", descriptor);
        if (::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, m_path.c_str(), AT_SYMLINK_FOLLOW) != 0)
            failSystem(translatable("write it"), errno);
    }
    if (::rename(m_path.c_str(), m_target.c_str()) != 0)
        failSystem(translatable("write it"), errno);
}

bool openFilesHinder() {
    return false;
}

std::filesystem::path cacheFolder() {
    if (const char* chosen = std::getenv("XDG_CACHE_HOME"); chosen && *chosen == '/')
        return chosen;
    const char* home = std::getenv("HOME");
#ifdef __APPLE__
    const char* const within = "Library/Caches";
#else
    const char* const within = ".cache";
#endif
    return home && *home ? std::filesystem::path(home) / within : std::filesystem::path();
}

void* functionIn(const char* library, const char* name) {
    void* loaded = ::dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return loaded ? ::dlsym(loaded, name) : nullptr;
}

std::int64_t physicalMemory() {
    const auto installed = static_cast<rlim_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
    rlimit allowed{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_RSS, &allowed); // What `ulimit -m` sets.
    return static_cast<std::int64_t>(std::min(installed, allowed.rlim_cur));
}

std::byte* mapPages(std::size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef MAP_POPULATE
    if (bytes < (2 << 20)) // Too few for a huge page, and one call costs less than a fault for each small one.
        flags |= MAP_POPULATE;
#endif
    void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED)
        failSystem(phrase("allocate {} bytes", bytes), ENOMEM);
#ifdef MADV_HUGEPAGE
    ::madvise(pages, bytes, MADV_HUGEPAGE); // Faults on small pages cost more than the arithmetic that fills them.
#endif
    return static_cast<std::byte*>(pages);
}

void unmapPages(std::byte* pages, std::size_t bytes) {
    ::munmap(pages, bytes);
}

struct Thread::Native {
    std::function<void()> body;
    pthread_t thread{};
};

Thread::Thread(std::size_t stackBytes, std::function<void()> body) : m_native(new Native{std::move(body)}) {
    const auto start = [](void* native) -> void* {
        static_cast<Native*>(native)->body();
        return nullptr;
    };
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stackBytes);
    const int code = ::pthread_create(&m_native->thread, &attributes, start, m_native.get());
    ::pthread_attr_destroy(&attributes);
    if (code != 0)
        failSystem(translatable("start a thread"), code);
}

Thread::~Thread() {
    ::pthread_join(m_native->thread, nullptr);
}

void lowerThreadPriority() {
#ifdef __APPLE__
    ::pthread_set_qos_class_self_np(QOS_CLASS_USER_INITIATED, 0);
#else
    // On Linux, each thread has its own nice value. A larger step would starve the jobs beside a training run.
    [[maybe_unused]] const int niceness = ::nice(5);
#endif
}

bool isTerminal(std::FILE* stream) {
    return ::isatty(::fileno(stream)) != 0;
}

bool matchesGlob(const std::string& pattern, const std::string& text) {
    return ::fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

} // namespace loupe::os
