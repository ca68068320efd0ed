#include "engine/analysis/difference.h"

#include "engine/analysis/tally.h"
#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"
#include "engine/tensor/sources/computed_source.h"

#include <cmath>
#include <numeric>

namespace loupe {
namespace {

constexpr std::int64_t boxBytes = 256 << 10; // Those of both tensors stay in the level 2 cache.
constexpr std::int64_t tileSide = 512;
constexpr std::int64_t blockElements = 4096;
constexpr std::int64_t mostSharesOfBoxes = 256;

/// The slowest first. Those that have no step come before all.
Axes axesByStride(const Layout& layout) {
    Axes axes(layout.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) {
        return std::pair(layout.shape[axis] == 1 || layout.strides[axis] == 0, std::abs(layout.strides[axis]));
    });
    return axes;
}

/// Cuts two layouts of one shape into the same boxes, which are cheap to read from both.
class Boxes {
public:
    Boxes(const Layout& a, const Layout& b, std::int64_t itemSize)
        : m_order(axesByStride(a)), m_a(a.permuted(m_order)), m_b(b.permuted(m_order)), m_box(m_a.shape),
          m_grid(m_a.shape) {
        // If B runs across A, square tiles give each of them runs of a useful length.
        const int across = m_b.rank() > 1 ? axesByStride(m_b).back() : m_b.rank() - 1;
        const bool isTiled = across != m_b.rank() - 1 && itemSize <= 16;
        std::int64_t room = isTiled ? tileSide : boxBytes / std::max<std::int64_t>(itemSize, 1);
        if (isTiled)
            room *= divideRoundingUp(tileSide, m_box[across]);
        for (int axis = m_a.rank() - 1; axis >= 0; --axis) {
            if (isTiled && axis == across) {
                m_box[axis] = std::min(m_box[axis], tileSide * std::max<std::int64_t>(room, 1));
                room /= divideRoundingUp(m_box[axis], tileSide);
            } else {
                m_box[axis] = std::clamp<std::int64_t>(room, 1, m_box[axis]);
                room /= m_box[axis];
            }
            m_grid[axis] = divideRoundingUp(m_grid[axis], m_box[axis]);
        }
    }

    std::int64_t count() const { return elementCount(m_grid); }

    Box operator[](std::int64_t number) const {
        Box box{indexAt(m_grid, number), m_box};
        for (std::size_t axis = 0; axis < m_box.size(); ++axis) {
            box.start[axis] *= m_box[axis];
            box.shape[axis] = std::min(m_box[axis], m_a.shape[axis] - box.start[axis]);
        }
        return box;
    }

    Layout inA(const Box& box) const { return {box.shape, m_a.strides, m_a.addressOf(box.start)}; }
    Layout inB(const Box& box) const { return {box.shape, m_b.strides, m_b.addressOf(box.start)}; }

    /// In the tensors' own order of axes.
    Index indexOf(const Box& box, std::int64_t position) const {
        const Index within = indexAt(box.shape, position);
        Index index(within.size());
        for (std::size_t axis = 0; axis < within.size(); ++axis)
            index[m_order[axis]] = box.start[axis] + within[axis];
        return index;
    }

private:
    Axes m_order;
    Layout m_a;
    Layout m_b;
    Shape m_box;
    Shape m_grid;
};

/// A tally, and the block that has its worst pair.
struct Share {
    Tally tally;
    std::int64_t box = 0;
    Range block;

    void merge(const Share& other) {
        if (other.tally.severity() > tally.severity()) {
            box = other.box;
            block = other.block;
        }
        tally.merge(other.tally);
    }
};

ByteView blockOf(ByteView elements, const Tensor& tensor, Range block) {
    return elements.subspan(block.begin * tensor.type().size(), block.size() * tensor.type().size());
}

double quotient(Tally::Wide above, Tally::Wide below) {
    return std::ldexp(above.mantissa / below.mantissa, above.exponent - below.exponent);
}

Difference figuresOf(const Tally& tally) {
    Difference difference{tally.mismatches, tally.incomparable, tally.finiteOnOneSide, tally.hasFinitePair,
                          tally.largestError};
    const Tally::Wide normA = tally.squaresA.root();
    const Tally::Wide normB = tally.squaresB.root();
    difference.normOfA = std::ldexp(normA.mantissa, normA.exponent);
    const Tally::Wide normError = tally.squaredErrors.root();
    difference.normOfError = std::ldexp(normError.mantissa, normError.exponent);
    if (tally.largestError > 0)
        difference.relativeError = quotient(normError, normA);
    if (const Tally::Wide both{normA.mantissa * normB.mantissa, normA.exponent + normB.exponent}; both.mantissa > 0)
        difference.cosine = tally.largestError > 0 ? std::clamp(quotient(tally.products, both), -1.0, 1.0) : 1.0;
    return difference;
}

} // namespace

Difference differenceOf(const Tensor& a, const Tensor& b, Tolerance tolerance, const Job& job) {
    if (a.count() == 0)
        return {};
    const TensorReader readerA(a, job);
    const TensorReader readerB(b, job);
    readerA.requireVisitable(a.layout());
    readerB.requireVisitable(b.layout());
    const Boxes boxes(a.layout(), b.layout(), std::max(a.type().size(), b.type().size()));
    const std::int64_t perShare = divideRoundingUp(boxes.count(), mostSharesOfBoxes);
    std::vector<Share> shares(divideRoundingUp(boxes.count(), perShare));
    parallelFor(std::ssize(shares), readerA.sequential() || readerB.sequential(), [&](std::int64_t share) {
        Scratch forA;
        Scratch forB;
        for (std::int64_t box = share * perShare; box < std::min((share + 1) * perShare, boxes.count()); ++box) {
            job.checkpoint();
            const ByteView first = readerA.read(boxes.inA(boxes[box]), forA);
            const ByteView second = readerB.read(boxes.inB(boxes[box]), forB);
            const std::int64_t count = elementCount(boxes[box].shape);
            for (std::int64_t begin = 0; begin < count; begin += blockElements) {
                const Range block{begin, std::min(begin + blockElements, count)};
                shares[share].merge(
                    {Tally::of(a.type(), blockOf(first, a, block), b.type(), blockOf(second, b, block), tolerance), box,
                     block});
            }
            job.advance(count);
        }
    });
    Share all;
    for (const Share& share : shares)
        all.merge(share);

    Difference difference = figuresOf(all.tally);
    if (!all.block.empty()) {
        Scratch forA;
        Scratch forB;
        const Box box = boxes[all.box];
        const std::int64_t at = Tally::worstOf(a.type(), blockOf(readerA.read(boxes.inA(box), forA), a, all.block),
                                               b.type(), blockOf(readerB.read(boxes.inB(box), forB), b, all.block));
        difference.worst = boxes.indexOf(box, all.block.begin + at);
    }
    return difference;
}

} // namespace loupe
