#include "engine/formats/tensorflow/flat_table.h"

#include "engine/platform/limits.h"

namespace loupe {
namespace {

constexpr std::int64_t pageBytes = 4096;
constexpr std::int64_t offsetBytes = sizeof(flatbuffers::uoffset_t);

void requireSound(bool isSound) {
    if (!isSound)
        fail("it is damaged: one of its FlatBuffers tables is not where it should be");
}

} // namespace

FlatImage::FlatImage(SourcePtr source, const Job& job)
    : m_source(std::move(source)), m_job(&job),
      m_size(std::min<std::int64_t>(m_source->size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)),
      m_bytes(static_cast<std::uint8_t*>(std::calloc(m_size, 1)), std::free), m_fetched(m_size / pageBytes + 1),
      m_verifier(m_bytes.get(), m_size, 1, 4 * limits::tensors) {
    if (!m_bytes)
        throw std::bad_alloc();
}

const std::uint8_t* FlatImage::fetch(std::int64_t offset, std::int64_t size) {
    requireSound(offset >= 0);
    m_source->requireWithin(offset, size);
    requireSound(offset + size <= m_size);
    for (std::int64_t start = offset - offset % pageBytes; start < offset + size; start += pageBytes) {
        if (!m_fetched[start / pageBytes]) {
            m_job->throwIfCancelled();
            const std::span page(m_bytes.get() + start, std::min(pageBytes, m_size - start));
            m_source->read(start, std::as_writable_bytes(page), *m_job);
            m_fetched[start / pageBytes] = true;
        }
    }
    return m_bytes.get() + offset;
}

std::int64_t FlatImage::follow(std::int64_t place) {
    return place + load<flatbuffers::uoffset_t>(fetch(place, offsetBytes));
}

FlatTable::FlatTable(FlatImage& image, std::int64_t offset)
    : m_image(&image), m_table(reinterpret_cast<const flatbuffers::Table*>(image.fetch(offset, offsetBytes))) {
    const std::int64_t slots = offset - load<flatbuffers::soffset_t>(m_table);
    image.fetch(slots, load<flatbuffers::voffset_t>(image.fetch(slots, sizeof(flatbuffers::voffset_t))));
    requireSound(m_table->VerifyTableStart(image.verifier()) && image.verifier().EndTable());
}

std::optional<std::int64_t> FlatTable::placeOf(int field, std::int64_t size) const {
    if (!has(field))
        return std::nullopt;
    const std::int64_t place = m_image->offsetOf(m_table) + m_table->GetOptionalFieldOffset(slotOf(field));
    requireSound(place % size == 0);
    m_image->fetch(place, size);
    return place;
}

std::optional<FlatTable> FlatTable::table(int field) const {
    const std::optional<std::int64_t> place = placeOf(field, offsetBytes);
    return place ? std::optional(FlatTable(*m_image, m_image->follow(*place))) : std::nullopt;
}

Range FlatTable::rangeOf(int field, std::int64_t itemSize) const {
    const std::optional<std::int64_t> place = placeOf(field, offsetBytes);
    if (!place)
        return {};
    const std::int64_t start = m_image->follow(*place);
    const std::int64_t count = load<flatbuffers::uoffset_t>(m_image->fetch(start, offsetBytes));
    return {start + offsetBytes, start + offsetBytes + count * itemSize};
}

std::vector<FlatTable> FlatTable::tables(int field) const {
    const Range offsets = rangeOf(field, offsetBytes);
    std::vector<FlatTable> all;
    for (std::int64_t place = offsets.begin; place < offsets.end; place += offsetBytes)
        all.emplace_back(*m_image, m_image->follow(place));
    return all;
}

std::string FlatTable::text(int field) const {
    const Range characters = rangeOf(field, 1);
    limits::requireNameBytes(characters.size());
    return {reinterpret_cast<const char*>(m_image->fetch(characters.begin, characters.size())),
            static_cast<std::size_t>(characters.size())};
}

SourcePtr FlatTable::elements(int field, std::int64_t itemSize) const {
    const Range range = rangeOf(field, itemSize);
    return subSource(m_image->source(), range.begin, range.size());
}

} // namespace loupe
