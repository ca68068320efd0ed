#include "engine/formats/chunks/codecs.h"

#include "engine/formats/checksums/crc.h"
#include "engine/platform/error.h"
#include "engine/platform/memory.h"
#include "engine/platform/text.h"

#include <zlib.h>
#if LOUPE_WITH_ZSTD
#include <zstd.h>
#endif
#if LOUPE_WITH_BLOSC
#include <blosc.h>
#endif
#if LOUPE_WITH_LZF
#include <lzf.h>
#endif

#include <array>
#include <ranges>

namespace loupe {
namespace {

using Kind = Codec::Kind;

[[noreturn]] void failDamaged(std::string_view how) {
    fail("one of its chunks is damaged: {}", how);
}

/// With the header of zlib or of gzip.
std::size_t inflateInto(std::string_view stored, Bytes out) {
    constexpr int eitherHeader = 32;
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(stored.data())), // NOLINT(*-data-usage)
                    .avail_in = static_cast<uInt>(stored.size()),
                    .next_out = reinterpret_cast<Bytef*>(out.data()),
                    .avail_out = static_cast<uInt>(out.size())};
    if (inflateInit2(&stream, MAX_WBITS + eitherHeader) != Z_OK)
        throw std::bad_alloc();
    const int status = inflate(&stream, Z_FINISH);
    const char* const message = stream.msg;
    inflateEnd(&stream);
    if (status != Z_STREAM_END)
        failDamaged(message ? message : translated("it is not of the size that it should be"));
    return stream.total_out;
}

/// Returns how much of `out` it filled.
std::size_t expand(Kind kind, std::string_view stored, Bytes out) {
#if LOUPE_WITH_ZSTD
    if (kind == Kind::Zstandard) {
        const std::size_t size = ZSTD_decompress(out.data(), out.size(), stored.data(), stored.size());
        if (ZSTD_isError(size))
            failDamaged(lowered(ZSTD_getErrorName(size)));
        return size;
    }
#endif
#if LOUPE_WITH_BLOSC
    if (kind == Kind::Blosc) {
        std::size_t size = 0;
        if (blosc_cbuffer_validate(stored.data(), stored.size(), &size) != 0 || size > out.size() ||
            blosc_decompress_ctx(std::to_address(stored.begin()), out.data(), size, 1) < 0)
            failDamaged(translated("Blosc cannot expand it"));
        return size;
    }
#endif
#if LOUPE_WITH_LZF
    if (kind == Kind::Lzf)
        return stored.empty() ? 0
                              : lzf_decompress(stored.data(), static_cast<unsigned>(stored.size()), out.data(),
                                               static_cast<unsigned>(out.size()));
#endif
    requireAvailable(kind);
    return inflateInto(stored, out);
}

template <typename Size>
void interleave(const char* planes, std::size_t count, Size itemSize, std::byte* out) {
    for (std::size_t item = 0; item < count; ++item)
        for (std::size_t plane = 0; plane < itemSize; ++plane)
            out[item * itemSize + plane] = static_cast<std::byte>(planes[plane * count + item]);
}

/// The first bytes of all elements were stored, then the second bytes, and then whatever was left over.
std::size_t unshuffle(std::string_view stored, std::size_t itemSize, Bytes out) {
    if (stored.size() > out.size() || itemSize == 0)
        failDamaged(translated("it is not of the size that it should be"));
    const std::size_t count = stored.size() / itemSize;
    const char* const planes = std::to_address(stored.begin());
    switch (itemSize) { // With a constant size, the compiler uses vector shuffles.
    case 2: interleave(planes, count, std::integral_constant<std::size_t, 2>(), out.data()); break;
    case 4: interleave(planes, count, std::integral_constant<std::size_t, 4>(), out.data()); break;
    case 8: interleave(planes, count, std::integral_constant<std::size_t, 8>(), out.data()); break;
    default: interleave(planes, count, itemSize, out.data());
    }
    stored.copy(reinterpret_cast<char*>(out.data()) + count * itemSize, std::string_view::npos, count * itemSize);
    return stored.size();
}

/// As HDF5 has it: over big-endian 16-bit words, with sums from 1 to 65,535 once they are not zero.
std::uint32_t fletcher32(std::string_view bytes) {
    const auto folded = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; };
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        low += static_cast<std::uint8_t>(bytes[at]) << 8;
        low += at + 1 < bytes.size() ? static_cast<std::uint8_t>(bytes[at + 1]) : 0;
        high += low;
        if (at % (1 << 16) == 0)
            std::tie(low, high) = std::pair(folded(low), folded(high));
    }
    return static_cast<std::uint32_t>(folded(high) << 16 | folded(low));
}

std::string_view verified(Kind kind, std::string_view stored) {
    const std::string_view body = stored.substr(0, stored.size() - sizeof(std::uint32_t));
    if (stored.size() < sizeof(std::uint32_t) ||
        load<std::uint32_t>(&stored[body.size()]) !=
            (kind == Kind::Crc32c ? crcOf(Crc::Castagnoli, std::as_bytes(std::span(body))) : fletcher32(body)))
        failDamaged(translated("its checksum does not match"));
    return body;
}

/// Calls `use` with the decoded bytes, which live no longer.
template <typename Use>
void decode(std::string_view bytes, std::span<const Codec> codecs, std::int64_t mostBytes, const Use& use) {
    const std::int64_t room = mostBytes + mostBytes / 64 + 1024; // For checksums, and what compression may add.
    std::array<Memory, 2> buffers;
    for (std::size_t turn = 0; const Codec& codec : std::views::reverse(codecs)) {
        if (codec.kind == Kind::Crc32c || codec.kind == Kind::Fletcher32) {
            bytes = verified(codec.kind, bytes);
            continue;
        }
        const Bytes out = (buffers.at(turn++ % 2) = Memory(room)).bytes();
        bytes = {reinterpret_cast<const char*>(out.data()),
                 codec.kind == Kind::Shuffle ? unshuffle(bytes, codec.itemSize, out) : expand(codec.kind, bytes, out)};
    }
    use(bytes);
}

} // namespace

void requireAvailable(Kind kind) {
    const char* missing = kind == Kind::Zstandard && !LOUPE_WITH_ZSTD ? "Zstandard"
                          : kind == Kind::Blosc && !LOUPE_WITH_BLOSC  ? "Blosc"
                          : kind == Kind::Lzf && !LOUPE_WITH_LZF      ? "LZF"
                                                                      : nullptr;
    if (missing)
        fail("it is compressed with {}, which this program was built without", missing);
}

std::string decoded(std::string_view stored, std::span<const Codec> codecs, std::int64_t mostBytes) {
    std::string result;
    decode(stored, codecs, mostBytes, [&](std::string_view bytes) { result = bytes; });
    return result;
}

void decodeInto(std::string_view stored, std::span<const Codec> codecs, Bytes out) {
    decode(stored, codecs, std::ssize(out), [&](std::string_view bytes) {
        if (bytes.size() != out.size())
            failDamaged(phrase("it holds {} bytes, not {}", grouped(std::ssize(bytes)), grouped(std::ssize(out))));
        std::ranges::copy(std::as_bytes(std::span(bytes)), out.begin());
    });
}

} // namespace loupe
