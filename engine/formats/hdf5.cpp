#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/format.h"
#include "engine/formats/remote/confined.h"

namespace loupe {
namespace {

const ZipArchive::Member* kerasWeights(const Input& input) {
    if (!input.zip())
        return nullptr;
    const auto& members = input.zip()->members();
    const auto found = std::ranges::find(members, "model.weights.h5", &ZipArchive::Member::name);
    return found == members.end() ? nullptr : &*found;
}

/// A block of the user's own may come first, of 512 bytes or twice that, and so on.
bool isHdf5(const Input& input) {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    const std::int64_t length = std::ssize(signature);
    for (std::int64_t at = 0; at + length <= input.source()->size(); at = std::max<std::int64_t>(2 * at, 512))
        if (input.source()->readText({at, at + length}, input.job()) == signature)
            return true;
    return kerasWeights(input) != nullptr;
}

Collection readHdf5(const Input& input) {
    const ZipArchive::Member* weights = kerasWeights(input);
    if (!weights)
        return remote::readConfined(remote::Reader::Hdf5, input.origin(), input.job());
    Collection file = remote::readConfined(
        remote::Reader::Hdf5, memberOrigin(input.origin(), weights->name, input.zip()->open(*weights).whole),
        input.job());
    for (const ZipArchive::Member& member : input.zip()->members()) {
        if (!member.name.ends_with(".json"))
            continue;
        const SourcePtr start = input.zip()->open(member).head;
        file.addMetadata(member.name, start->readText({0, start->size()}, input.job()));
    }
    return file;
}

} // namespace

Format hdf5Format() {
    return {.id = "hdf5", .extensions = {"h5", "hdf5", "keras"}, .recognises = isHdf5, .readIndex = readHdf5};
}

} // namespace loupe
