#pragma once

#include "engine/formats/format.h"

namespace loupe {

struct ImageHeader {
    std::int64_t height;
    std::int64_t width;
    std::int64_t channels;
    DType type;
};

/// Fills `samples` with the rows of a file's image.
using ImageDecoder = void (*)(const Source& file, Bytes samples, const Job& job);

/// The file's one tensor: [H, W] for gray, and else [H, W, C]. It is decoded when it is first read.
Collection indexImage(const Input& input, const ImageHeader& header, ImageDecoder decode);

} // namespace loupe
