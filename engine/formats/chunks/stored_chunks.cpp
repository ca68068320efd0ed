#include "engine/formats/chunks/stored_chunks.h"

#include "engine/platform/checked.h"

namespace loupe {

std::vector<Codec> applied(const std::vector<Codec>& codecs, std::uint64_t skipped) {
    std::vector<Codec> kept;
    for (const Codec& codec : codecs) {
        if ((skipped & 1) == 0)
            kept.push_back(codec);
        skipped >>= 1;
    }
    return kept;
}

StoredChunks::StoredChunks(Plan plan)
    : Source(checkedMultiply(elementCount(plan.array.shape), plan.array.itemSize)), m_plan(std::move(plan)) {
    ChunkedArray array = m_plan.array;
    array.read = [own = m_plan](const Index& index, Bytes out, const Job& job) {
        const std::int64_t number = positionOf(chunkGrid(own.array.shape, own.array.chunk), index);
        ChunkPlace place;
        own.places->read(checkedMultiply(number, sizeof place), std::as_writable_bytes(std::span(&place, 1)), job);
        if (place.bytes.begin < 0 || place.bytes.empty())
            return false;
        const std::vector<Codec> codecs = applied(own.codecs, place.skipped);
        if (codecs.empty() && place.bytes.size() == std::ssize(out))
            own.file->read(place.bytes.begin, out, job);
        else
            decodeInto(own.file->readText(place.bytes, job), codecs, out);
        return true;
    };
    m_elements = chunkedSource(std::move(array));
}

} // namespace loupe
