#include "engine/analysis/walk.h"

#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"

namespace loupe {
namespace {

constexpr std::int64_t pieceBytes = 256 << 10; // Stays in the level 2 cache between the read and the kernel.
constexpr std::int64_t mostShares = 256;

} // namespace

Walk::Walk(const Tensor& tensor, const Job& job)
    : m_reader(tensor, job), m_order(tensor.layout()),
      m_pieces(m_order.layout(), pieceBytes / std::max<std::int64_t>(tensor.type().size(), 1)) {
    m_reader.requireVisitable(m_order.layout());
}

std::int64_t Walk::shares() const {
    return std::min(mostShares, divideRoundingUp(m_pieces.count(), 2));
}

void Walk::run(Range pieces, const std::function<void(const Step&)>& visit) const {
    if (pieces.empty())
        return;
    const std::int64_t perShare = divideRoundingUp(pieces.size(), shares());
    parallelFor(divideRoundingUp(pieces.size(), perShare), m_reader.sequential(), [&](std::int64_t share) {
        Scratch scratch;
        const std::int64_t begin = pieces.begin + share * perShare;
        for (std::int64_t number = begin; number < std::min(begin + perShare, pieces.end); ++number) {
            m_reader.job().checkpoint();
            const Piece piece = m_pieces[number];
            visit({share, piece.first, m_reader.read(piece.layout, scratch)});
            m_reader.job().advance(piece.layout.count());
        }
    });
}

Population::Population(const Tensor& tensor, const Job& job) : distinct(tensor) {
    const std::int64_t itemSize = tensor.type().size();
    const std::int64_t count = StorageOrder(tensor.layout()).layout().count();
    if (count == 0)
        return;
    repeats = tensor.count() / count;

    const SourcePtr source = StorageReader(tensor.storage(), job).uneditedSource();
    const bool plainWhole = tensor.layout().isRowMajor(itemSize) && count * itemSize == tensor.storage()->size() &&
                            !tensor.isNegated() && !tensor.isConjugated();
    if (source && source->sparse() && plainWhole) {
        const SourcePtr stored = source->storedElements(job);
        distinct = Tensor::over(stored, tensor.type(), {stored->size() / itemSize});
        implicitZeros = count - distinct.count();
        job.advance(implicitZeros);
    } else if (source && !tensor.isNegated() && !tensor.isConjugated() && count * itemSize == source->size() &&
               StorageOrder(tensor.layout()).layout().isRowMajor(itemSize)) {
        if (const SourcePtr reordered = source->reordered())
            distinct = Tensor::over(reordered, tensor.type(), {count});
    }
}

std::int64_t elementsToWalk(const Tensor& tensor) {
    return tensor.type().typeClass() == TypeClass::Text ? 0 : StorageOrder(tensor.layout()).layout().count();
}

} // namespace loupe
