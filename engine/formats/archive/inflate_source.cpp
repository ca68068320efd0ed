#include "engine/formats/archive/inflate_source.h"

#include "engine/platform/checked.h"
#include "engine/platform/memory.h"
#include "engine/tensor/decoded_source.h"

#include <zlib.h>

#include <map>
#include <mutex>

namespace loupe {
namespace {

/// A place in a stream from which inflating can go on.
class Inflater {
public:
    Inflater() {
        if (inflateInit2(&m_stream, -MAX_WBITS) != Z_OK)
            throw std::bad_alloc();
    }

    Inflater(const Inflater& other) : m_consumed(other.m_consumed), m_produced(other.m_produced), m_crc(other.m_crc) {
        if (inflateCopy(&m_stream, const_cast<z_stream*>(&other.m_stream)) != Z_OK)
            throw std::bad_alloc();
    }

    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&m_stream); }

    std::int64_t produced() const { return m_produced; }
    std::uint32_t crc() const { return m_crc; }

    void fill(const Source& compressed, Bytes out, const Job& job) {
        Scratch scratch;
        m_stream.next_out = reinterpret_cast<Bytef*>(out.data());
        m_stream.avail_out = static_cast<uInt>(out.size());
        while (m_stream.avail_out > 0) {
            const std::int64_t wanted = std::clamp<std::int64_t>(m_stream.avail_out, 1 << 10, 64 << 10);
            const Bytes input = scratch.take(std::min(wanted, compressed.size() - m_consumed));
            compressed.read(m_consumed, input, job);
            m_stream.next_in = reinterpret_cast<Bytef*>(input.data());
            m_stream.avail_in = static_cast<uInt>(input.size());
            const int status = inflate(&m_stream, Z_NO_FLUSH);
            m_consumed += std::ssize(input) - m_stream.avail_in;
            if (status != Z_OK && (status != Z_STREAM_END || m_stream.avail_out > 0))
                fail("its compressed data is damaged: {}", m_stream.msg ? m_stream.msg : "it ends too soon");
        }
        m_crc = static_cast<std::uint32_t>(crc32_z(m_crc, reinterpret_cast<const Bytef*>(out.data()), out.size()));
        m_produced += std::ssize(out);
    }

private:
    z_stream m_stream{};
    std::int64_t m_consumed = 0;
    std::int64_t m_produced = 0;
    std::uint32_t m_crc = 0;
};

class InflateSource : public DecodedSource {
public:
    InflateSource(SourcePtr compressed, std::int64_t size, std::optional<std::uint32_t> crc)
        : DecodedSource(size), m_compressed(std::move(compressed)), m_crc(crc) {}

    bool sequential() const override { return true; }

private:
    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        std::unique_ptr<Inflater> inflater = nearestBefore(offset);
        while (inflater->produced() <= offset) {
            job.throwIfCancelled();
            if (const std::int64_t position = inflater->produced(); position > 0 && position % spacing() == 0)
                m_bookmarks.try_emplace(position, *inflater);
            Scratch skipped;
            inflater->fill(*m_compressed, inflater->produced() < offset ? skipped.take(pieceBytes) : out, job);
        }
        if (inflater->produced() < size())
            m_latest = std::move(inflater);
        else if (m_crc && *m_crc != inflater->crc())
            fail("its compressed data is damaged: the checksum does not match");
    }

    /// A bookmark takes 40 kB, so there are at most 512 of them, and none in a small stream.
    std::int64_t spacing() const {
        return pieceBytes * std::max<std::int64_t>(16, divideRoundingUp(size(), 512 * pieceBytes));
    }

    std::unique_ptr<Inflater> nearestBefore(std::int64_t offset) const {
        const auto after = m_bookmarks.upper_bound(offset);
        const Inflater* bookmark = after == m_bookmarks.begin() ? nullptr : &std::prev(after)->second;
        if (m_latest && m_latest->produced() <= offset && (!bookmark || m_latest->produced() >= bookmark->produced()))
            return std::move(m_latest);
        return bookmark ? std::make_unique<Inflater>(*bookmark) : std::make_unique<Inflater>();
    }

    SourcePtr m_compressed;
    std::optional<std::uint32_t> m_crc;
    mutable std::mutex m_mutex;
    mutable std::unique_ptr<Inflater> m_latest;
    mutable std::map<std::int64_t, Inflater> m_bookmarks;
};

} // namespace

SourcePtr inflateSource(SourcePtr compressed, std::int64_t size, std::optional<std::uint32_t> crc) {
    constexpr std::int64_t bestRatio = 1032; // Of DEFLATE: two bits for 258 bytes.
    if (size / bestRatio > compressed->size())
        fail("it is damaged: {} compressed bytes cannot hold the {} that it claims", compressed->size(), size);
    return std::make_shared<InflateSource>(std::move(compressed), size, crc);
}

} // namespace loupe
