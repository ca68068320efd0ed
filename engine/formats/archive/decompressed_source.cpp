#include "engine/formats/archive/decompressed_source.h"

#include "engine/formats/archive/inflate_source.h"
#include "engine/platform/memory.h"
#include "engine/tensor/sources/decoded_source.h"

#include <list>
#include <mutex>

namespace loupe {
namespace {

/// A place from which expanding can go on.
class Expansion {
public:
    Expansion(const Source& compressed, Compression compression)
        : m_compressed(&compressed), m_compression(compression) {}

    std::int64_t produced() const { return m_produced; }

    /// Fills less than all of `out` only at the end.
    std::int64_t fill(Bytes out, const Job& job) {
        const std::int64_t wanted = std::ssize(out);
        Scratch scratch;
        ByteView in;
        while (!out.empty() && (m_decompressor || m_consumed < m_compressed->size())) {
            job.throwIfCancelled();
            if (in.empty()) {
                const Bytes next = scratch.take(std::min<std::int64_t>(64 << 10, m_compressed->size() - m_consumed));
                m_compressed->read(m_consumed, next, job);
                in = next;
            }
            if (!m_decompressor)
                m_decompressor = Decompressor::of(m_compression);
            const std::pair before(std::ssize(in), std::ssize(out));
            if (m_decompressor->step(in, out))
                m_decompressor.reset();
            else if (before == std::pair(std::ssize(in), std::ssize(out)))
                fail("its compressed data is damaged: {}", translated("it ends too soon"));
            m_consumed += before.first - std::ssize(in);
        }
        m_produced += wanted - std::ssize(out);
        return wanted - std::ssize(out);
    }

private:
    const Source* m_compressed;
    Compression m_compression;
    std::unique_ptr<Decompressor> m_decompressor; ///< Null between streams.
    std::int64_t m_consumed = 0;
    std::int64_t m_produced = 0;
};

/// These libraries cannot copy their state, so going back means starting again. Each reader's place is kept for its
/// next read, among a bounded number for all sources.
class Places {
public:
    std::optional<Expansion> takeNearest(const Source* owner, std::int64_t offset) {
        const std::scoped_lock lock(m_mutex);
        const auto reach = [&](const Place& place) {
            return place.owner == owner && place.expansion.produced() <= offset ? place.expansion.produced() : -1;
        };
        const auto nearest = std::ranges::max_element(m_places, {}, reach);
        if (nearest == m_places.end() || reach(*nearest) < 0)
            return std::nullopt;
        Expansion taken = std::move(nearest->expansion);
        m_places.erase(nearest);
        return taken;
    }

    void keep(const Source* owner, Expansion expansion, Compression compression) {
        const std::scoped_lock lock(m_mutex);
        m_places.push_front({owner, std::move(expansion)});
        const bool isLarge = compression == Compression::Lzma || compression == Compression::Bzip2;
        while (m_places.size() > (isLarge ? 16 : 128))
            m_places.pop_back();
    }

    void forget(const Source* owner) {
        const std::scoped_lock lock(m_mutex);
        m_places.remove_if([&](const Place& place) { return place.owner == owner; });
    }

private:
    struct Place {
        const Source* owner;
        Expansion expansion;
    };

    std::mutex m_mutex;
    std::list<Place> m_places;
};

Places& places() {
    static Places all;
    return all;
}

class DecompressedSource final : public DecodedSource {
public:
    DecompressedSource(SourcePtr compressed, Compression compression, std::int64_t size)
        : DecodedSource(size), m_compressed(std::move(compressed)), m_compression(compression) {}
    ~DecompressedSource() override { places().forget(this); }

    bool sequential() const override { return true; }

    void verify(const Job& job) const override {
        if (size() > 0)
            readText({size() - 1, size()}, job);
    }

private:
    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        Expansion expansion = places().takeNearest(this, offset).value_or(Expansion(*m_compressed, m_compression));
        Scratch skipped;
        bool fits = true;
        while (fits && expansion.produced() < offset)
            fits = expansion.fill(skipped.take(pieceBytes), job) == pieceBytes;
        fits = fits && expansion.fill(out, job) == std::ssize(out);
        if (!fits || (expansion.produced() == size() && expansion.fill(skipped.take(1), job) > 0))
            fail("its compressed data is damaged: {}", translated("it is not of the size that it should be"));
        if (expansion.produced() < size())
            places().keep(this, std::move(expansion), m_compression);
    }

    SourcePtr m_compressed;
    Compression m_compression;
};

} // namespace

SourcePtr decompressedSource(SourcePtr compressed, Compression compression, std::int64_t size) {
    return std::make_shared<DecompressedSource>(std::move(compressed), compression, size);
}

SourcePtr decompressedSource(SourcePtr compressed, Compression compression, const Job& job) {
    Expansion expansion(*compressed, compression);
    for (Scratch skipped; expansion.fill(skipped.take(DecodedSource::pieceBytes), job) > 0;) {
    }
    if (constexpr std::int64_t header = 2; compression == Compression::Zlib) // It has bookmarks, to go back to.
        return inflateSource(subSource(compressed, header, compressed->size() - header), expansion.produced(), {});
    return decompressedSource(std::move(compressed), compression, expansion.produced());
}

std::string decompressedHead(const SourcePtr& compressed, Compression compression, std::int64_t size, const Job& job) {
    std::string head(size, '\0');
    head.resize(Expansion(*compressed, compression).fill(std::as_writable_bytes(std::span(head)), job));
    return head;
}

} // namespace loupe
