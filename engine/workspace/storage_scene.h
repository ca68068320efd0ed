#pragma once

#include "engine/tensor/element.h"
#include "engine/tensor/lineage.h"
#include "engine/tensor/overlap.h"

#include <map>
#include <memory>

namespace loupe {

class Job;
struct Listing;
struct TensorFile;

/// One page of the buffers of a file, or of the variables, with the tensors that look into them. It is plain data,
/// of a bounded size however many tensors and elements there are.
struct StorageScene {
    static constexpr std::size_t buffersPerPage = 12;
    static constexpr std::size_t viewsPerPage = 10;

    struct Request {
        std::size_t firstBuffer = 0;
        std::optional<std::size_t> tensor;              ///< Its pages are shown, whatever else is asked for.
        std::map<std::int64_t, std::size_t> firstViews; ///< By the buffer's number.
        std::optional<Layout> trial = {}; ///< Another view of that tensor's storage, to be shown with the rest.
    };

    struct View {
        std::size_t tensor;
        std::uint64_t storage; ///< Its id, which is the same from one statement to the next.
        Placement placement;
        Overlap selfOverlap;
        std::vector<float> coverage;
        std::shared_ptr<const Lineage> lineage;
        bool isTrial = false;
        Relation toFirst =
            Relation::SameElements; ///< To the first view of its buffer on this page, if they have one storage.
    };

    struct Buffer {
        std::int64_t number;
        std::int64_t bytes;
        std::int64_t unusedBytes;
        std::vector<float> coverage; ///< By all its views.
        std::size_t storages;
        std::size_t allViews;
        std::size_t firstView;
        std::vector<View> views; ///< Those of one storage stand together.
    };

    std::size_t allBuffers = 0;
    std::size_t firstBuffer = 0;
    std::vector<Buffer> buffers; ///< Of a file, those that waste or share bytes come first.
};

StorageScene storageSceneOf(const TensorFile& file, const Listing& listing, const StorageScene::Request& request,
                            const Job& job);

/// Some elements of a tensor's storage, of the tensor's stored type.
struct StoredPart {
    std::size_t tensor;
    Layout layout;
    bool raw; ///< Without the tensor's conjugate and negate flags.
};

/// A part that cannot be decoded has no elements.
std::vector<std::vector<Element>> readStoredParts(const TensorFile& file, std::span<const StoredPart> parts,
                                                  const Job& job);

/// What writing to one tensor does to another.
struct Connection {
    Relation relation = Relation::Independent;
    std::optional<std::pair<Index, Index>> example; ///< An element of each, with a byte in common.
};

Connection connectionOf(const TensorFile& file, const Listing& listing, std::size_t written, std::size_t other);

} // namespace loupe
