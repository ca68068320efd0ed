#include "engine/formats/writers/encoders.h"
#include "engine/platform/file.h"

#include "engine/platform/text.h"

#include <zip.h>

#include <deque>

namespace loupe {
namespace {

/// Answers libzip's commands. No exception may pass through the library, so the first is kept for later.
struct Endpoint {
    std::exception_ptr* failure;
    std::function<zip_int64_t(void* data, zip_uint64_t size, zip_source_cmd_t)> answer;

    static zip_int64_t callback(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
        const Endpoint& endpoint = *static_cast<Endpoint*>(self);
        if (command == ZIP_SOURCE_ERROR) {
            zip_error_t error;
            zip_error_init_with_code(&error, ZIP_ER_READ);
            error.sys_err = ENOENT; // For the archive, this tells libzip that it starts empty.
            return zip_error_to_data(&error, data, size);
        }
        try {
            return endpoint.answer(data, size, command);
        } catch (...) {
            if (!*endpoint.failure)
                *endpoint.failure = std::current_exception();
            return -1;
        }
    }
};

zip_int64_t answerForMember(Content& content, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_READ: return static_cast<zip_int64_t>(content.read({static_cast<std::byte*>(data), size}));
    case ZIP_SOURCE_STAT: {
        auto& status = *static_cast<zip_stat_t*>(data);
        zip_stat_init(&status);
        status.valid = ZIP_STAT_SIZE;
        status.size = content.size();
        return sizeof status;
    }
    default: return 0;
    }
}

/// libzip writes 8 kB at a time, which wait in `gathered` to spare calls to the system.
zip_int64_t answerForArchive(NewFile& file, std::string& gathered, void* data, zip_uint64_t size,
                             zip_source_cmd_t command) {
    constexpr std::size_t mostGathered = 256 << 10;
    if (command != ZIP_SOURCE_WRITE || gathered.size() >= mostGathered) {
        file.write(std::as_bytes(std::span(gathered)));
        gathered.clear();
    }
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: return -1;
    case ZIP_SOURCE_WRITE: gathered.append(static_cast<const char*>(data), size); return static_cast<zip_int64_t>(size);
    case ZIP_SOURCE_TELL_WRITE: return file.position();
    case ZIP_SOURCE_SEEK_WRITE:
        file.seek(zip_source_seek_compute_offset(file.position(), file.size(), data, size, nullptr));
        return 0;
    default: return 0;
    }
}

} // namespace

void writeZip(NewFile& file, std::vector<ZipMember> members) {
    if (members.empty()) { // libzip writes no archive without members.
        const std::string end = "PK\5\6" + std::string(18, '\0');
        return file.write(std::as_bytes(std::span(end)));
    }
    std::exception_ptr failure;
    std::string gathered;
    Endpoint target{&failure, std::bind_front(answerForArchive, std::ref(file), std::ref(gathered))};
    std::deque<Endpoint> sources;
    zip_source_t* sink = zip_source_function_create(Endpoint::callback, &target, nullptr);
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(sink, ZIP_CREATE, nullptr), zip_discard);
    if (!archive) {
        zip_source_free(sink);
        throw std::bad_alloc();
    }
    const auto failWriting = [&] {
        if (failure)
            std::rethrow_exception(failure);
        fail("cannot write the archive: {}", zip_strerror(archive.get()));
    };
    for (ZipMember& member : members) {
        if (member.name.size() > ZIP_UINT16_MAX || member.name.find('\0') != std::string::npos)
            fail("an archive cannot hold the name {}", quote(member.name));
        sources.push_back({&failure, std::bind_front(answerForMember, std::ref(member.content))});
        zip_source_t* source = zip_source_function(archive.get(), Endpoint::callback, &sources.back());
        const zip_int64_t index = zip_file_add(archive.get(), member.name.c_str(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) {
            zip_source_free(source);
            failWriting();
        }
        zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
    }
    if (zip_close(archive.get()) != 0)
        failWriting();
    std::ignore = archive.release(); // Closing freed it.
}

} // namespace loupe
