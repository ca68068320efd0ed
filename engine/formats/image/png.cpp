#include "engine/formats/image/image.h"

#include <png.h>

#include <csetjmp>

namespace loupe {
namespace {

/// libpng reports by longjmp, which must pass no destructor. So each callback only notes what went wrong.
class PngReader {
public:
    PngReader(const Source& file, const Job& job)
        : m_file(&file), m_job(&job),
          m_png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, onError, [](png_structp, png_const_charp) {})),
          m_info(png_create_info_struct(m_png)) {
        if (!m_info)
            throw std::bad_alloc();
        png_set_read_fn(m_png, this, onRead);
    }

    ~PngReader() { png_destroy_read_struct(&m_png, &m_info, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    ImageHeader readHeader() {
        guarded([&] {
            png_read_info(m_png, m_info);
            if (png_get_color_type(m_png, m_info) == PNG_COLOR_TYPE_PALETTE)
                png_set_palette_to_rgb(m_png);
            png_set_packing(m_png);
            png_set_swap(m_png);
            m_passes = png_set_interlace_handling(m_png);
            png_read_update_info(m_png, m_info);
        });
        return {png_get_image_height(m_png, m_info), png_get_image_width(m_png, m_info),
                png_get_channels(m_png, m_info),
                png_get_bit_depth(m_png, m_info) == 16 ? Scalar::UInt16 : Scalar::UInt8};
    }

    void readSamples(Bytes samples) {
        const std::int64_t height = readHeader().height;
        const std::size_t rowBytes = png_get_rowbytes(m_png, m_info);
        if (rowBytes * height != samples.size())
            throw Error(Error::Kind::FileChanged, translated("the image was changed while it was open"));
        guarded([&] {
            for (int pass = 0; pass < m_passes; ++pass)
                for (std::size_t start = 0; start < samples.size(); start += rowBytes)
                    png_read_row(m_png, reinterpret_cast<png_bytep>(&samples[start]), nullptr);
        });
    }

private:
    template <typename Work>
    void guarded(const Work& work) {
        if (setjmp(png_jmpbuf(m_png)) != 0) // NOLINT(cert-err52-cpp): libpng has no other way to report.
            std::rethrow_exception(m_failure);
        work();
    }

    static void onError(png_structp png, png_const_charp message) {
        PngReader& reader = *static_cast<PngReader*>(png_get_error_ptr(png));
        if (!reader.m_failure)
            reader.m_failure =
                std::make_exception_ptr(Error(Error::Kind::Input, phrase("the PNG is damaged: {}", message)));
        png_longjmp(png, 1);
    }

    static void onRead(png_structp png, png_bytep out, std::size_t size) {
        PngReader& reader = *static_cast<PngReader*>(png_get_io_ptr(png));
        try {
            reader.m_job->throwIfCancelled();
            reader.m_file->read(reader.m_position, std::as_writable_bytes(std::span(out, size)), *reader.m_job);
            reader.m_position += static_cast<std::int64_t>(size);
            return;
        } catch (...) {
            reader.m_failure = std::current_exception();
        }
        png_error(png, "");
    }

    const Source* m_file;
    const Job* m_job;
    png_structp m_png;
    png_infop m_info;
    std::int64_t m_position = 0;
    int m_passes = 1;
    std::exception_ptr m_failure;
};

/// An animation says so in a chunk before those of the first image.
bool isAnimated(const Source& file, const Job& job) {
    for (std::int64_t at = 8; at + 8 <= file.size();) {
        job.throwIfCancelled();
        std::string head = file.readText({at, at + 8}, job);
        if (head.ends_with("acTL") || head.ends_with("IDAT"))
            return head.ends_with("acTL");
        std::ranges::reverse(head);
        at += std::int64_t{12} + load<std::uint32_t>(&head[4]);
    }
    return false;
}

Collection readPng(const Input& input) {
    Collection index = indexImage(
        input, PngReader(*input.source(), input.job()).readHeader(),
        [](const Source& file, Bytes samples, const Job& job) { PngReader(file, job).readSamples(samples); });
    if (isAnimated(*input.source(), input.job()))
        index.caveats.push_back({translated("it is an animation, and only its first picture was read"), true});
    return index;
}

} // namespace

Format pngFormat() {
    return {.id = "png",
            .extensions = {"png"},
            .recognises = [](const Input& input) { return input.head().starts_with("\x89PNG"); },
            .readIndex = readPng};
}

} // namespace loupe
