#pragma once

#include "engine/formats/writers/writers.h"
#include "engine/tensor/pieces.h"

#include <utility>

namespace loupe {

class NewFile;

/// Some bytes, and then the elements of a tensor in row-major order, to be read once.
class Content {
public:
    explicit Content(std::string head) : m_pending(std::move(head)), m_size(std::ssize(m_pending)) {}
    Content(std::string head, const Tensor& tensor, const Job& job);

    std::int64_t size() const { return m_size; }

    /// Gives how much of `out` it filled, which is 0 at the end.
    std::size_t read(Bytes out);

private:
    struct Elements {
        TensorReader reader;
        Pieces pieces;
        std::int64_t next = 0;
    };

    std::string m_pending;
    std::size_t m_taken = 0;
    std::int64_t m_size;
    std::optional<Elements> m_elements;
};

struct ZipMember {
    std::string name;
    Content content;
};

/// Without compression, so that the members can be read in place.
void writeZip(NewFile& file, std::vector<ZipMember> members);

bool numpyHas(Scalar type);
Content npyContent(const NamedTensor& named, const Job& job);
std::vector<Content> safetensorsContents(const std::vector<NamedTensor>& tensors, const std::vector<Property>& metadata,
                                         const Job& job);

/// One tensor as a table of its last axis, and several as a row for each element.
void writeCsv(NewFile& file, const std::vector<NamedTensor>& tensors, const std::vector<std::string>& columnNames,
              const Job& job);

/// The file appears only once `write` has returned. The message of an error starts with the path.
void writeFile(const std::filesystem::path& path, const Job& job, const std::function<void(NewFile&)>& write);

template <typename T>
std::string bytesOf(T number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

} // namespace loupe
