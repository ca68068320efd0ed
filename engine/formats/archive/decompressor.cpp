#include "engine/formats/archive/decompressor.h"

#include "engine/platform/error.h"
#include "engine/platform/text.h"

#include <zlib.h>
#if LOUPE_WITH_BZIP2
#include <bzlib.h>
#endif
#if LOUPE_WITH_LZ4
#include <lz4frame.h>
#endif
#if LOUPE_WITH_LZMA
#include <lzma.h>
#endif
#if LOUPE_WITH_ZSTD
#include <zstd.h>
#endif

namespace loupe {
namespace {

[[noreturn]] void failCompressed(std::string_view cause) {
    fail("its compressed data is damaged: {}", cause);
}

/// zlib, bzip2 and liblzma give their streams the same fields.
template <typename Stream, typename Advance>
auto advanceOver(Stream& stream, ByteView& in, Bytes& out, const Advance& advance) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<std::byte*>(in.data()));
    stream.avail_in = static_cast<unsigned>(in.size());
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
    stream.avail_out = static_cast<unsigned>(out.size());
    const auto status = advance();
    in = in.last(stream.avail_in);
    out = out.last(stream.avail_out);
    return status;
}

class ZlibDecompressor final : public Decompressor {
public:
    ZlibDecompressor() {
        constexpr int alsoGzip = 32;
        if (inflateInit2(&m_stream, MAX_WBITS + alsoGzip) != Z_OK)
            throw std::bad_alloc();
    }
    ~ZlibDecompressor() override { inflateEnd(&m_stream); }

    bool step(ByteView& in, Bytes& out) override {
        const int status = advanceOver(m_stream, in, out, [&] { return inflate(&m_stream, Z_NO_FLUSH); });
        if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
            failCompressed(m_stream.msg ? m_stream.msg : zError(status));
        return status == Z_STREAM_END;
    }

private:
    z_stream m_stream{};
};

#if LOUPE_WITH_BZIP2
class Bzip2Decompressor final : public Decompressor {
public:
    Bzip2Decompressor() {
        if (BZ2_bzDecompressInit(&m_stream, 0, 0) != BZ_OK)
            throw std::bad_alloc();
    }
    ~Bzip2Decompressor() override { BZ2_bzDecompressEnd(&m_stream); }

    bool step(ByteView& in, Bytes& out) override {
        const int status = advanceOver(m_stream, in, out, [&] { return BZ2_bzDecompress(&m_stream); });
        if (status < 0)
            failCompressed(phrase("{} cannot expand it", "bzip2"));
        return status == BZ_STREAM_END;
    }

private:
    bz_stream m_stream{};
};
#endif

#if LOUPE_WITH_LZMA
/// For both .xz and the older .lzma.
class LzmaDecompressor final : public Decompressor {
public:
    LzmaDecompressor() {
        constexpr std::uint64_t mostMemory = 128 << 20; // Twice what the highest preset needs.
        if (lzma_auto_decoder(&m_stream, mostMemory, 0) != LZMA_OK)
            throw std::bad_alloc();
    }
    ~LzmaDecompressor() override { lzma_end(&m_stream); }

    bool step(ByteView& in, Bytes& out) override {
        const lzma_ret status = advanceOver(m_stream, in, out, [&] { return lzma_code(&m_stream, LZMA_RUN); });
        if (status != LZMA_OK && status != LZMA_BUF_ERROR && status != LZMA_STREAM_END)
            failCompressed(phrase("{} cannot expand it", "liblzma"));
        return status == LZMA_STREAM_END;
    }

private:
    lzma_stream m_stream{};
};
#endif

#if LOUPE_WITH_LZ4
class Lz4Decompressor final : public Decompressor {
public:
    Lz4Decompressor() {
        if (LZ4F_isError(LZ4F_createDecompressionContext(&m_context, LZ4F_VERSION)))
            throw std::bad_alloc();
    }
    ~Lz4Decompressor() override { LZ4F_freeDecompressionContext(m_context); }

    bool step(ByteView& in, Bytes& out) override {
        std::size_t taken = in.size();
        std::size_t filled = out.size();
        const std::size_t status = LZ4F_decompress(m_context, out.data(), &filled, in.data(), &taken, nullptr);
        if (LZ4F_isError(status))
            failCompressed(LZ4F_getErrorName(status));
        in = in.subspan(taken);
        out = out.subspan(filled);
        return status == 0;
    }

private:
    LZ4F_dctx* m_context = nullptr;
};
#endif

#if LOUPE_WITH_ZSTD
class ZstandardDecompressor final : public Decompressor {
public:
    ZstandardDecompressor() : m_context(ZSTD_createDCtx()) {
        if (!m_context)
            throw std::bad_alloc();
    }
    ~ZstandardDecompressor() override { ZSTD_freeDCtx(m_context); }

    bool step(ByteView& in, Bytes& out) override {
        ZSTD_inBuffer from{in.data(), in.size(), 0};
        ZSTD_outBuffer to{out.data(), out.size(), 0};
        const std::size_t status = ZSTD_decompressStream(m_context, &to, &from);
        if (ZSTD_isError(status))
            failCompressed(lowered(ZSTD_getErrorName(status)));
        in = in.subspan(from.pos);
        out = out.subspan(to.pos);
        return status == 0;
    }

private:
    ZSTD_DCtx* m_context;
};
#endif

} // namespace

std::optional<Compression> compressionOf(std::string_view head) {
    using namespace std::string_view_literals;
    if (head.size() > 1 && head[0] == 'x' && (head[0] * 256 + static_cast<std::uint8_t>(head[1])) % 31 == 0)
        return Compression::Zlib;
    if (head.starts_with("\x1f\x8b"))
        return Compression::Gzip;
    if (LOUPE_WITH_BZIP2 && head.starts_with("BZh"))
        return Compression::Bzip2;
    if (LOUPE_WITH_LZMA && (head.starts_with("\xfd\x37zXZ") || head.starts_with("]\0\0"sv)))
        return Compression::Lzma;
    if (LOUPE_WITH_LZ4 && head.starts_with("\4\"M\x18"))
        return Compression::Lz4;
    if (LOUPE_WITH_ZSTD && head.starts_with("\x28\xb5\x2f\xfd"))
        return Compression::Zstandard;
    return std::nullopt;
}

std::unique_ptr<Decompressor> Decompressor::of(Compression compression) {
    if (compression == Compression::Zlib || compression == Compression::Gzip)
        return std::make_unique<ZlibDecompressor>();
#if LOUPE_WITH_BZIP2
    if (compression == Compression::Bzip2)
        return std::make_unique<Bzip2Decompressor>();
#endif
#if LOUPE_WITH_LZMA
    if (compression == Compression::Lzma)
        return std::make_unique<LzmaDecompressor>();
#endif
#if LOUPE_WITH_LZ4
    if (compression == Compression::Lz4)
        return std::make_unique<Lz4Decompressor>();
#endif
#if LOUPE_WITH_ZSTD
    if (compression == Compression::Zstandard)
        return std::make_unique<ZstandardDecompressor>();
#endif
    fail("this program was built without the library for its compression");
}

} // namespace loupe
