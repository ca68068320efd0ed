#include "engine/formats/archive/tar_archive.h"
#include "engine/formats/torch/containers.h"

namespace loupe {

Format pytorchFormat() {
    return {
        .id = "pytorch",
        .extensions = {"pt", "pth", "bin", "ckpt", "pth.tar"},
        .recognises =
            [](const Input& input) { return isTorchZip(input) || isTorchLegacy(input) || looksLikeTar(input.head()); },
        .readIndex =
            [](const Input& input) {
                if (input.zip())
                    return readTorchZip(input);
                return isTorchLegacy(input) ? readTorchLegacy(input) : readTorchTar(input);
            }};
}

} // namespace loupe
