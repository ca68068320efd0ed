#include "engine/formats/chunks/assembled_tensor.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <mutex>

namespace loupe {
namespace {

bool meet(const Box& a, const Box& b) {
    for (std::size_t axis = 0; axis < a.start.size(); ++axis)
        if (a.start[axis] >= b.start[axis] + b.shape[axis] || b.start[axis] >= a.start[axis] + a.shape[axis])
            return false;
    return true;
}

Box intersection(Box a, const Box& b) {
    for (std::size_t axis = 0; axis < a.start.size(); ++axis) {
        const std::int64_t end = std::min(a.start[axis] + a.shape[axis], b.start[axis] + b.shape[axis]);
        a.start[axis] = std::max(a.start[axis], b.start[axis]);
        a.shape[axis] = end - a.start[axis];
    }
    return a;
}

/// The view of `part`, where `layout` is that of `whole`.
Layout layoutOfPart(const Layout& layout, const Box& whole, const Box& part) {
    Index first = part.start;
    std::ranges::transform(first, whole.start, first.begin(), std::minus());
    return {part.shape, layout.strides, layout.addressOf(first)};
}

void requireExactCover(const Shape& shape, const std::vector<SavedPiece>& pieces, const Job& job) {
    if (std::ssize(pieces) > limits::shards)
        failLimit("it is in more than the limit of {} pieces", grouped(limits::shards));
    std::int64_t covered = 0;
    for (std::size_t number = 0; number < pieces.size(); ++number) {
        job.throwIfCancelled();
        const Box& box = pieces[number].box;
        bool fits = box.start.size() == shape.size() && box.shape.size() == shape.size();
        for (std::size_t axis = 0; fits && axis < shape.size(); ++axis)
            fits = box.start[axis] >= 0 && checkedAdd(box.start[axis], box.shape[axis]) <= shape[axis];
        if (!fits)
            fail("one of its pieces lies outside it");
        if (std::ranges::any_of(std::span(pieces).first(number), [&](const auto& each) { return meet(each.box, box); }))
            fail("two of its pieces overlap");
        covered += elementCount(box.shape);
    }
    if (covered != elementCount(shape))
        fail("its pieces hold only {} of its {} elements", grouped(covered), grouped(elementCount(shape)));
}

class AssembledSource final : public ComputedSource {
public:
    AssembledSource(DType type, Shape shape, std::vector<SavedPiece> pieces)
        : ComputedSource(elementCount(shape), type.size()), m_type(type), m_shape(std::move(shape)),
          m_pieces(std::move(pieces)), m_opened(m_pieces.size()) {}

    bool sequential() const override {
        const Job job;
        return !m_pieces.empty() && TensorReader(piece(0, job), job).sequential();
    }

    void verify(const Job& job) const override {
        for (std::size_t number = 0; number < m_pieces.size(); ++number)
            if (const SourcePtr source = StorageReader(piece(number, job).storage(), job).uneditedSource())
                source->verify(job);
    }

private:
    struct Opened {
        std::mutex mutex;
        std::optional<Tensor> tensor;
    };

    const Tensor& piece(std::size_t number, const Job& job) const {
        auto& [mutex, tensor] = m_opened[number];
        const std::scoped_lock lock(mutex);
        if (!tensor) {
            Tensor found = m_pieces[number].open(job);
            if (found.scalar() != m_type.scalar() || found.shape() != m_pieces[number].box.shape)
                fail("one of its pieces is {} of shape {}, which is not what was recorded", found.type().name(),
                     shapeText(found.shape()));
            tensor = std::move(found);
        }
        return *tensor;
    }

    void copy(const TensorReader& reader, const Layout& from, const Layout& to, std::byte* out) const {
        if (to.isRowMajor(m_type.size()))
            return reader.read(from, {out + to.offset, static_cast<std::size_t>(to.count() * m_type.size())});
        Scratch scratch;
        const Bytes packed = reader.read(from, scratch);
        const Layout rows = to.selected(to.rank() - 1, 0);
        const std::int64_t rowBytes = to.shape.back() * m_type.size();
        for (std::int64_t row = 0, count = rows.count(); row < count; ++row)
            std::memcpy(out + rows.addressOf(indexAt(rows.shape, row)), &packed[row * rowBytes], rowBytes);
    }

    void compute(std::int64_t first, Bytes out, const Job& job) const override {
        for (const Box& box : boxesOfRun(m_shape, {first, first + std::ssize(out) / m_type.size()})) {
            const Layout target = Layout::rowMajor(box.shape, m_type.size());
            for (std::size_t number = 0; number < m_pieces.size(); ++number) {
                if (const Box& held = m_pieces[number].box; meet(held, box)) {
                    const Tensor& tensor = piece(number, job);
                    const Box part = intersection(held, box);
                    copy(TensorReader(tensor, job), layoutOfPart(tensor.layout(), held, part),
                         layoutOfPart(target, box, part), out.data());
                }
            }
            out = out.subspan(target.count() * m_type.size());
        }
    }

    DType m_type;
    Shape m_shape;
    std::vector<SavedPiece> m_pieces;
    mutable std::vector<Opened> m_opened;
};

} // namespace

Tensor assembledTensor(DType type, Shape shape, std::vector<SavedPiece> pieces, const Job& job) {
    std::erase_if(pieces, [](const SavedPiece& piece) { return elementCount(piece.box.shape) == 0; });
    requireExactCover(shape, pieces, job);
    type = type.bigEndian(false);
    auto source = std::make_shared<AssembledSource>(type, shape, std::move(pieces));
    return Tensor::over(std::move(source), type, std::move(shape));
}

} // namespace loupe
