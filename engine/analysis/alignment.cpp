#include "engine/analysis/alignment.h"

#include "engine/tensor/sources/computed_source.h"

namespace loupe {
namespace {

using Kind = Transform::Kind;

constexpr std::int64_t largestHead = 512;
constexpr std::int64_t sampleSide = 32;
constexpr std::int64_t fewElements = 64; // Among fewer, a rearrangement may come close by chance.
constexpr double unrelated = 0.5;        // Two-bit quantization stays below this relative error.

/// B's axes in the order of A's, with a row permutation as three axes: heads, and the two that trade places.
Layout rearranged(const Transform& transform, const Layout& b) {
    Layout layout = b;
    if (transform.permutesRows()) {
        const std::int64_t inner = transform.kind == Kind::InterleavedRows ? 2 : transform.headRows / 2;
        const std::int64_t row = b.strides[0];
        layout = Layout{{b.shape[0] / transform.headRows, inner, transform.headRows / inner},
                        {row * transform.headRows, row, row * inner}}
                     .nested(b.selected(0, 0));
    } else if (transform.kind != Kind::None) {
        const int first = transform.kind == Kind::Transpose ? b.rank() - 2 : 0;
        std::reverse(layout.shape.begin() + first, layout.shape.end());
        std::reverse(layout.strides.begin() + first, layout.strides.end());
    }
    return layout;
}

/// The first elements along each axis: `rows` on the first, and a few on the last two.
Tensor cornerOf(const Tensor& tensor, std::int64_t rows, const Job& job) {
    Layout layout = tensor.layout();
    for (int axis = 0; axis < layout.rank(); ++axis)
        layout.shape[axis] = std::min(layout.shape[axis], axis == 0 ? rows : axis + 2 < layout.rank() ? 1 : sampleSide);
    return tensor.viewAs(layout).copyNow(job);
}

/// Tries each transform on a corner of the tensors, and keeps the one that leaves the least of the error there.
class Search {
public:
    Search(const Tensor& a, const Tensor& b, const Job& job) : m_job(job) {
        const bool sameShape = a.shape() == b.shape();
        for (const Transform transform : {Transform{Kind::Transpose}, Transform{Kind::ReversedAxes}})
            if (b.rank() >= (transform.kind == Kind::Transpose ? 2 : 3) && transform.applyTo(b).shape() == a.shape())
                consider(transform, cornerOf(a, sampleSide, job), cornerOf(transform.applyTo(b), sampleSide, job),
                         sameShape ? std::optional(cornerOf(b, sampleSide, job)) : std::nullopt);
        if (!sameShape || a.rank() < 1 || a.rank() > 2)
            return;
        const Tensor cornerA = cornerOf(a, largestHead, job);
        const Tensor cornerB = cornerOf(b, largestHead, job);
        for (std::int64_t head = 4; head <= cornerA.shape()[0]; head += 2) {
            if (a.shape()[0] % head != 0)
                continue;
            const auto heads = [&](const Tensor& corner) {
                return corner.viewAs(
                    corner.layout().sliced(0, 0, std::min(corner.shape()[0] / head, 64 / head + 1) * head));
            };
            for (const Transform transform : {Transform{Kind::InterleavedRows, head}, Transform{Kind::SplitRows, head}})
                consider(transform, heads(cornerA), transform.applyTo(heads(cornerB)), heads(cornerB));
        }
    }

    const std::optional<Transform>& likeliest() const { return m_likeliest; }

private:
    void consider(Transform transform, const Tensor& a, const Tensor& arranged, const std::optional<Tensor>& asItIs) {
        const double after = differenceOf(a, arranged, {}, m_job).relativeError;
        const double before = asItIs ? differenceOf(a, *asItIs, {}, m_job).relativeError : 2;
        // A corner that is equal either way, as one of zeros is, says nothing against it.
        const double left = after == 0 && before == 0 ? 0.49 : after / before;
        if (left < m_least) {
            m_least = left;
            m_likeliest = transform;
        }
    }

    const Job& m_job;
    double m_least = 0.5;
    std::optional<Transform> m_likeliest;
};

bool explains(const Difference& after, const std::optional<Alignment>& before, std::int64_t elements) {
    if (after.mismatches == 0)
        return true;
    return elements >= fewElements && after.cosine && after.relativeError < unrelated &&
           (!before || after.relativeError < before->difference.relativeError / 2);
}

} // namespace

Tensor Transform::applyTo(const Tensor& b) const {
    Tensor view = b.viewAs(rearranged(*this, b.layout()));
    if (!permutesRows())
        return view;
    const Tensor packed = rowMajorOf(view);
    return packed.viewAs(Layout::rowMajor(b.shape(), packed.type().size(), packed.layout().offset));
}

int Transform::lastAxisOfB(int rank) const {
    return kind == Kind::ReversedAxes ? 0 : rank - (kind == Kind::Transpose ? 2 : 1);
}

std::optional<Alignment> align(const Tensor& a, const Tensor& b, Tolerance tolerance, const Job& job) {
    std::optional<Alignment> plain;
    if (a.shape() == b.shape())
        plain = {{}, differenceOf(a, b, tolerance, job)};
    if ((plain && plain->difference.mismatches == 0) || a.count() == 0)
        return plain;

    const std::optional<Transform> likeliest = Search(a, b, job).likeliest();
    if (!likeliest)
        return plain;
    const Difference after = differenceOf(a, likeliest->applyTo(b), tolerance, job);
    return explains(after, plain, a.count()) ? Alignment{*likeliest, after} : plain;
}

} // namespace loupe
