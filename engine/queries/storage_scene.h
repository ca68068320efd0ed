#pragma once

#include "engine/catalog/catalog.h"
#include "engine/platform/job.h"
#include "engine/tensor/element.h"
#include "engine/tensor/lineage.h"
#include "engine/tensor/sharing/overlap.h"

#include <map>
#include <memory>

namespace loupe {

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

struct StorageSceneQuery {
    using Result = StorageScene;
    static constexpr Priority priority = Priority::Visible;

    CollectionId id;
    StorageScene::Request request;

    Result run(const Catalog& catalog, const Job& job) const;
};

/// Some elements of a tensor's storage, of the tensor's stored type.
struct StoredPart {
    std::size_t tensor;
    Layout layout;
    bool raw; ///< Without the tensor's conjugate and negate flags.
};

/// A part that cannot be decoded has no elements.
struct StoredPartsQuery {
    using Result = std::vector<std::vector<Element>>;
    static constexpr Priority priority = Priority::Visible;

    CollectionId id;
    std::vector<StoredPart> parts;

    Result run(const Catalog& catalog, const Job& job) const;
};

/// What writing to one tensor does to another.
struct Connection {
    Relation relation = Relation::Independent;
    std::optional<std::pair<Index, Index>> example; ///< An element of each, with a byte in common.
};

struct ConnectionsQuery {
    using Result = std::vector<Connection>;
    static constexpr Priority priority = Priority::Visible;

    TensorId written;
    std::vector<std::size_t> others;

    Result run(const Catalog& catalog, const Job& job) const;
};

} // namespace loupe
