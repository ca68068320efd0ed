#include "engine/platform/limits.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

namespace loupe::limits {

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
