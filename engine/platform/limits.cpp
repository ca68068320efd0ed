#include "engine/platform/limits.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

namespace loupe::limits {

std::int64_t readerBytes(std::int64_t fileBytes) {
    // A compressed MATLAB cell takes a few bytes in the file, and a thousand once it is listed.
    return 256'000'000 + 256 * std::min(fileBytes, std::int64_t{1} << 40);
}

std::int64_t readerSeconds(std::int64_t fileBytes) {
    return std::min<std::int64_t>(4 + fileBytes / 250'000, 600);
}

void requireTensorCount(std::int64_t count) {
    if (count > tensors)
        failLimit("it holds more than the limit of {} tensors", grouped(tensors));
}

void requireRank(std::int64_t axes) {
    if (axes > rank)
        failLimit("rank {} is beyond the limit of {} axes", grouped(axes), rank);
}

void requireNameBytes(std::int64_t bytes) {
    if (bytes > nameBytes)
        failLimit("a name of {} bytes is beyond the limit of {} KiB", grouped(bytes), nameBytes >> 10);
}

void requireHeaderBytes(std::uint64_t bytes) {
    if (bytes > headerBytes)
        failLimit("a header of {} bytes is beyond the limit of {} MiB", bytes, headerBytes >> 20);
}

void requireTextBytes(std::int64_t bytes) {
    if (bytes > textBytes)
        failLimit("{} bytes of text are beyond the limit of {} MiB", grouped(bytes), textBytes >> 20);
}

void requireNesting(std::int64_t depth) {
    if (depth > nesting)
        failLimit("its values are nested beyond the limit of {} levels", nesting);
}

} // namespace loupe::limits
