#include "engine/platform/file.h"

#include "engine/platform/error.h"
#include "engine/platform/lru_cache.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

LruCache<const File*, os::FileHandle>& handlePool() {
    constexpr std::int64_t openHandles = 128; // macOS starts a process with a limit of 256.
    static LruCache<const File*, os::FileHandle> pool(openHandles);
    return pool;
}

} // namespace

File::File(std::filesystem::path path) : m_path(std::move(path)) {
    auto opened = std::make_shared<const os::FileHandle>(m_path);
    m_stamp = opened->stamp();
    handlePool().insert(this, std::move(opened), 1);
}

File::~File() {
    handlePool().erase(this);
}

void File::read(std::int64_t offset, Bytes out) const {
    if (!handle()->readAt(offset, out))
        failChanged("cut short");
}

void File::requireUnchanged() const {
    os::FileStamp now;
    try {
        now = os::stampOf(m_path);
    } catch (const Error&) {
        failChanged("moved or deleted");
    }
    if (now.identity != m_stamp.identity)
        failChanged("replaced");
    if (now != m_stamp)
        failChanged(now.size < m_stamp.size ? "cut short" : "written to");
}

std::shared_ptr<const os::FileHandle> File::handle() const {
    if (auto pooled = handlePool().find(this))
        return pooled;
    requireUnchanged();
    auto reopened = std::make_shared<const os::FileHandle>(m_path);
    if (reopened->stamp() != m_stamp)
        failChanged("replaced");
    handlePool().insert(this, reopened, 1);
    return reopened;
}

void File::failChanged(std::string_view how) const {
    throw Error(Error::Kind::FileChanged,
                fmt::format("{} was {} while it was open", quote(toUtf8(m_path.filename())), how));
}

} // namespace loupe
