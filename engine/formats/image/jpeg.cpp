#include "engine/formats/image/image.h"
#include "engine/platform/limits.h"

#include <turbojpeg.h>

namespace loupe {
namespace {

class JpegReader {
public:
    JpegReader(const Source& file, const Job& job) : m_handle(tjInitDecompress(), tjDestroy) {
        if (!m_handle)
            throw std::bad_alloc();
        if (file.size() > limits::headerBytes)
            failLimit("the JPEG is larger than the limit of 256 MiB");
        m_bytes = file.readText({0, file.size()}, job);
        int subsampling = 0;
        int colours = 0;
        check(tjDecompressHeader3(m_handle.get(), data(), m_bytes.size(), &m_width, &m_height, &subsampling, &colours));
        if (m_width < 1 || m_height < 1)
            fail("the JPEG is cut short: it ends before its image begins");
        m_format = colours == TJCS_GRAY                           ? TJPF_GRAY
                   : colours == TJCS_CMYK || colours == TJCS_YCCK ? TJPF_CMYK
                                                                  : TJPF_RGB;
    }

    ImageHeader header() const { return {m_height, m_width, tjPixelSize[m_format], Scalar::UInt8}; }

    void readSamples(Bytes samples) const {
        if (std::int64_t{m_height} * m_width * tjPixelSize[m_format] != std::ssize(samples))
            throw Error(Error::Kind::FileChanged, translated("the image was changed while it was open"));
        check(tjDecompress2(m_handle.get(), data(), m_bytes.size(), reinterpret_cast<unsigned char*>(samples.data()),
                            m_width, 0, m_height, m_format, TJFLAG_LIMITSCANS));
    }

private:
    const unsigned char* data() const { return reinterpret_cast<const unsigned char*>(m_bytes.data()); }

    /// The library only warns of a file that ends early, and makes up the rest. Stray bytes between markers do no harm.
    void check(int status) const {
        const std::string_view message = tjGetErrorStr2(m_handle.get());
        if (status != 0 &&
            (tjGetErrorCode(m_handle.get()) == TJERR_FATAL || message.find("extraneous") == std::string_view::npos))
            fail("the JPEG is damaged: {}", message);
    }

    std::unique_ptr<void, int (*)(tjhandle)> m_handle;
    std::string m_bytes;
    int m_width = 0;
    int m_height = 0;
    TJPF m_format;
};

} // namespace

Format jpegFormat() {
    return {.id = "jpeg",
            .extensions = {"jpg", "jpeg"},
            .recognises = [](const Input& input) { return input.head().starts_with("\xff\xd8\xff"); },
            .readIndex =
                [](const Input& input) {
                    return indexImage(input, JpegReader(*input.source(), input.job()).header(),
                                      [](const Source& file, Bytes samples, const Job& job) {
                                          JpegReader(file, job).readSamples(samples);
                                      });
                }};
}

} // namespace loupe
