#include "engine/formats/image/image.h"

#include "engine/platform/checked.h"

namespace loupe {
namespace {

/// Neither format can be entered in the middle, so the whole image is decoded, once.
class ImageSource final : public Source {
public:
    ImageSource(SourcePtr file, std::int64_t size, ImageDecoder decode)
        : Source(size), m_file(std::move(file)), m_decode(decode) {}

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        {
            const std::scoped_lock lock(m_mutex);
            if (m_samples.size() == 0) {
                Memory samples(size());
                m_decode(*m_file, samples.bytes(), job);
                m_samples = std::move(samples);
            }
        }
        std::ranges::copy(m_samples.bytes().subspan(offset, out.size()), out.begin());
    }

    SourcePtr m_file;
    ImageDecoder m_decode;
    mutable std::mutex m_mutex;
    mutable Memory m_samples;
};

} // namespace

Collection indexImage(const Input& input, const ImageHeader& header, ImageDecoder decode) {
    constexpr std::int64_t largestBytes = std::int64_t{1} << 31;
    Shape shape = {header.height, header.width};
    if (header.channels > 1)
        shape.push_back(header.channels);
    const std::int64_t bytes = checkedMultiply(elementCount(shape), header.type.size());
    if (bytes > largestBytes)
        failLimit("an image of {} × {} pixels takes more than the limit of 2 GiB", header.width, header.height);
    TensorEntry entry = TensorEntry::plain(
        Tensor::over(std::make_shared<ImageSource>(input.source(), bytes, decode), header.type, std::move(shape)));
    entry.name = input.stem();
    Collection file;
    file.format = "image";
    file.add(std::move(entry));
    return file;
}

} // namespace loupe
