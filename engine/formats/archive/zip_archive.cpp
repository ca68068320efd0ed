#include "engine/formats/archive/zip_archive.h"

#include "engine/formats/archive/inflate_source.h"
#include "engine/formats/byte_cursor.h"
#include "engine/formats/checksums/checked_source.h"
#include "engine/platform/checked.h"

#include <zip.h>

#include <utility>

namespace loupe {

/// An open libzip archive that reads through our source. libzip has no call for the offset of a member's data,
/// which reading in place needs, so this notes where libzip reads when it is asked for the member's first byte.
class ZipArchive::Library {
public:
    Library(SourcePtr source, const Job& job) : m_cursor(std::move(source), job) {
        zip_error_init(&m_error);
        zip_source_t* callback = zip_source_function_create(serve, this, &m_error);
        if (!callback)
            throw std::bad_alloc();
        m_archive = zip_open_from_source(callback, ZIP_RDONLY, &m_error);
        if (m_archive)
            return;
        zip_source_free(callback);
        const bool noDirectory = zip_error_code_zip(&m_error) == ZIP_ER_NOZIP;
        const std::string cause = zip_error_strerror(&m_error);
        zip_error_fini(&m_error);
        rethrowFailure();
        if (noDirectory)
            fail("it is cut short or damaged: the ZIP directory that should end it is not there");
        fail("its ZIP directory is damaged ({})", cause);
    }

    ~Library() {
        zip_discard(m_archive);
        zip_error_fini(&m_error);
    }

    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;

    zip_t* archive() const { return m_archive; }

    SourcePtr storedBytes(std::uint64_t number, std::int64_t size) {
        if (size == 0)
            return memorySource({});
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
            zip_fopen_index(m_archive, number, ZIP_FL_COMPRESSED), zip_fclose);
        if (char first = 0; !member || zip_fread(member.get(), &first, 1) != 1) {
            rethrowFailure();
            fail("the ZIP directory places its data outside the file");
        }
        return subSource(m_cursor.source(), m_lastRead, size);
    }

private:
    static zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        auto& self = *static_cast<Library*>(state);
        try {
            return self.answer(data, length, command);
        } catch (...) { // An exception must not cross libzip's C frames.
            self.m_failure = std::current_exception();
            zip_error_set(&self.m_error, ZIP_ER_READ, 0);
            return -1;
        }
    }

    zip_int64_t answer(void* data, zip_uint64_t length, zip_source_cmd_t command) {
        const std::int64_t size = m_cursor.source()->size();
        switch (command) {
        case ZIP_SOURCE_READ: {
            const auto count = std::min<zip_uint64_t>(length, m_cursor.remaining());
            m_lastRead = m_cursor.position();
            m_cursor.read({static_cast<std::byte*>(data), static_cast<std::size_t>(count)});
            return static_cast<zip_int64_t>(count);
        }
        case ZIP_SOURCE_SEEK: {
            const zip_int64_t position =
                zip_source_seek_compute_offset(m_cursor.position(), size, data, length, &m_error);
            if (position < 0)
                return -1;
            m_cursor.seek(position);
            return 0;
        }
        case ZIP_SOURCE_STAT: {
            auto* status = static_cast<zip_stat_t*>(data);
            zip_stat_init(status);
            status->valid = ZIP_STAT_SIZE;
            status->size = size;
            return sizeof(zip_stat_t);
        }
        case ZIP_SOURCE_TELL: return m_cursor.position();
        case ZIP_SOURCE_ERROR: return zip_error_to_data(&m_error, data, length);
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        default: return 0; // Opening, closing and freeing need nothing.
        }
    }

    void rethrowFailure() {
        if (m_failure)
            std::rethrow_exception(std::exchange(m_failure, nullptr));
    }

    ByteCursor m_cursor;
    std::int64_t m_lastRead = 0;
    std::exception_ptr m_failure;
    zip_error_t m_error{};
    zip_t* m_archive = nullptr;
};

ZipArchive::ZipArchive(SourcePtr source, const Job& job)
    : m_library(std::make_unique<Library>(std::move(source), job)) {
    const auto count = static_cast<std::uint64_t>(zip_get_num_entries(m_library->archive(), 0));
    for (std::uint64_t number = 0; number < count; ++number) {
        // NumPy and PyTorch write UTF-8. libzip's guess takes a name with a control character for code page 437.
        const char* name = zip_get_name(m_library->archive(), number, ZIP_FL_ENC_RAW);
        if (!name)
            fail("its ZIP directory is damaged ({})", zip_strerror(m_library->archive()));
        if (const std::string_view path = name; !path.ends_with('/') && !path.starts_with("__MACOSX/"))
            m_members.push_back({name, number});
    }
}

ZipArchive::~ZipArchive() = default;

ZipArchive::Contents ZipArchive::open(const Member& member) const {
    zip_stat_t status;
    if (zip_stat_index(m_library->archive(), member.number, 0, &status) != 0)
        fail("its ZIP entry is damaged ({})", zip_strerror(m_library->archive()));
    if (status.encryption_method != ZIP_EM_NONE)
        fail("its ZIP entry is encrypted; unpack the archive with its password");
    if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE)
        fail("its ZIP entry uses compression method {}; only stored and deflated entries are read", status.comp_method);

    const SourcePtr stored = m_library->storedBytes(member.number, checkedSize(status.comp_size));
    if (status.comp_method == ZIP_CM_STORE) { // PyTorch writes 0 if it is told to compute no checksums.
        const SourcePtr checked = status.crc == 0 ? stored : checkedSource(stored, Crc::Zip, status.crc);
        return {checked, checked};
    }
    constexpr std::int64_t headBytes = 4096;
    const std::int64_t size = checkedSize(status.size);
    const SourcePtr whole = inflateSource(stored, size, status.crc);
    return {whole, size <= headBytes ? whole : inflateSource(stored, headBytes, std::nullopt)};
}

} // namespace loupe
