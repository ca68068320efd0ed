#include "engine/formats/sparse.h"

#include "engine/platform/checked.h"
#include "engine/platform/os/os.h"
#include "engine/platform/text.h"
#include "engine/tensor/pieces.h"

#include <mutex>
#include <numeric>

namespace loupe {
namespace {

using Positions = std::vector<std::int64_t>;

/// The type that an Element holds values of `type` in, and in which they are added up.
DType summedType(const DType& type) {
    switch (type.typeClass()) {
    case TypeClass::Integer: return type.scalar() == Scalar::UInt64 ? Scalar::UInt64 : Scalar::Int64;
    case TypeClass::Float: return type.size() == 8 ? Scalar::Float64 : Scalar::Float32;
    case TypeClass::Complex: return type.size() == 16 ? Scalar::Complex128 : Scalar::Complex64;
    default: return Scalar::Bool;
    }
}

void addTo(std::byte* sum, const Element& element) {
    std::visit(
        [sum]<typename T>(const T& value) {
            if constexpr (std::is_same_v<T, bool>)
                store(sum, load<bool>(sum) || value);
            else if constexpr (std::is_integral_v<T>)
                store(sum, load<std::uint64_t>(sum) + static_cast<std::uint64_t>(value));
            else if constexpr (!std::is_same_v<T, std::string>)
                store(sum, load<T>(sum) + value);
        },
        element);
}

template <typename Visit>
void forEachElement(const Tensor& tensor, const Job& job, const Visit& visit) {
    const TensorReader reader(tensor, job);
    const Pieces pieces(tensor.layout(), 1 << 14);
    for (std::int64_t number = 0; number < pieces.count(); ++number)
        for (const Element& element : reader.elements(pieces[number].layout))
            visit(element);
}

Positions integersOf(const Tensor& tensor, const Job& job) {
    Positions integers;
    forEachElement(tensor, job, [&](const Element& element) {
        if (!std::holds_alternative<std::int64_t>(element))
            fail("its indices are not integers");
        integers.push_back(std::get<std::int64_t>(element));
    });
    return integers;
}

std::int64_t checkedIndex(std::int64_t index, std::int64_t length) {
    if (index < 0 || index >= length)
        fail("it has the sparse index {}, outside an axis of length {}", index, length);
    return index;
}

/// Where each stored block starts in the dense tensor, and how a block lies there, both counted in elements.
struct Placement {
    Positions blockStarts;
    Layout block;
};

Layout trailingAxes(const Layout& layout, int first) {
    return {{layout.shape.begin() + first, layout.shape.end()}, {layout.strides.begin() + first, layout.strides.end()}};
}

Placement placeCoordinates(const SparseParts& parts, const Job& job) {
    const Layout dense = Layout::rowMajor(parts.shape, 1);
    const Shape& indexShape = parts.indices.shape();
    if (indexShape.size() != 2 || indexShape[0] > dense.rank() || indexShape[1] > parts.values.count())
        fail("its sparse indices do not fit its shape");
    const Positions indices = integersOf(parts.indices, job);
    Positions starts(indexShape[1]);
    for (std::size_t at = 0; at < indices.size(); ++at) {
        const std::size_t axis = at / starts.size();
        starts[at % starts.size()] += checkedIndex(indices[at], dense.shape[axis]) * dense.strides[axis];
    }
    return {std::move(starts), trailingAxes(dense, static_cast<int>(indexShape[0]))};
}

Placement placeCompressed(const SparseParts& parts, const Tensor& startsTensor, const Job& job) {
    const Layout dense = Layout::rowMajor(parts.shape, 1);
    const int rowAxis = parts.indices.layout().rank() - 1; // The batch axes come first.
    if (rowAxis < 0 || rowAxis + 2 > dense.rank() || (parts.blocked && parts.values.layout().rank() < rowAxis + 3))
        fail("its sparse indices do not fit its shape");
    Layout block = trailingAxes(dense, rowAxis);
    for (const int side : {0, 1})
        block.shape[side] = parts.blocked ? parts.values.shape()[rowAxis + 1 + side] : 1;

    const int major = parts.kind == SparseParts::Kind::CompressedRows ? 0 : 1;
    const auto blocksAlong = [&](int side) { return dense.shape[rowAxis + side] / block.shape[side]; };
    const auto step = [&](int side) { return block.strides[side] * block.shape[side]; };
    const std::int64_t batches = elementCount({dense.shape.begin(), dense.shape.begin() + rowAxis});
    const std::int64_t perBatch = parts.indices.shape().back();
    const std::int64_t lines = blocksAlong(major);
    if (startsTensor.count() != checkedMultiply(batches, lines + 1) ||
        parts.indices.count() != checkedMultiply(batches, perBatch))
        fail("its sparse indices do not fit its shape");

    const Positions starts = integersOf(startsTensor, job);
    Positions places = integersOf(parts.indices, job);
    for (std::int64_t batch = 0; batch < batches; ++batch) {
        const auto ends = std::span(starts).subspan(batch * (lines + 1), lines + 1);
        if (ends.front() != 0 || ends.back() != perBatch || !std::ranges::is_sorted(ends))
            fail("the starts of its sparse rows are out of order");
        const std::int64_t batchStart = rowAxis > 0 ? batch * dense.strides[rowAxis - 1] : 0;
        for (std::int64_t line = 0; line < lines; ++line)
            for (std::int64_t& place :
                 std::span(places).subspan(batch * perBatch + ends[line], ends[line + 1] - ends[line]))
                place = batchStart + line * step(major) + checkedIndex(place, blocksAlong(1 - major)) * step(1 - major);
    }
    return {std::move(places), block};
}

/// The dense position of each element of the values tensor.
Positions positionsOf(const SparseParts& parts, const Job& job) {
    if (parts.values.count() == 0)
        return {};
    const Placement placement =
        parts.starts ? placeCompressed(parts, *parts.starts, job) : placeCoordinates(parts, job);
    const std::int64_t blockSize = placement.block.count();
    if (checkedMultiply(std::ssize(placement.blockStarts), blockSize) != parts.values.count())
        fail("its sparse values do not fit its indices");
    Positions within(blockSize);
    for (std::int64_t element = 0; element < blockSize; ++element)
        within[element] = placement.block.addressOf(indexAt(placement.block.shape, element));
    Positions positions;
    for (const std::int64_t start : placement.blockStarts)
        for (const std::int64_t offset : within)
            positions.push_back(start + offset);
    return positions;
}

class SparseSource : public Source {
public:
    SparseSource(SparseParts parts, std::int64_t itemSize)
        : Source(checkedMultiply(elementCount(parts.shape), itemSize)), m_parts(std::move(parts)),
          m_itemSize(itemSize) {}

    bool sparse() const override { return true; }
    SourcePtr storedElements(const Job& job) const override { return coalesced(job).values; }

private:
    struct Coalesced {
        Positions positions; ///< Ascending.
        SourcePtr values;
    };

    const Coalesced& coalesced(const Job& job) const {
        const std::scoped_lock lock(m_mutex);
        if (m_coalesced.values)
            return m_coalesced;
        const Positions given = positionsOf(m_parts, job);
        Positions distinct = given;
        std::ranges::sort(distinct);
        distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
        std::string sums(distinct.size() * m_itemSize, '\0');
        auto position = given.begin();
        forEachElement(m_parts.values, job, [&](const Element& element) {
            const std::int64_t slot = std::ranges::lower_bound(distinct, *position++) - distinct.begin();
            addTo(reinterpret_cast<std::byte*>(&sums[slot * m_itemSize]), element);
        });
        m_coalesced = {std::move(distinct), memorySource(std::move(sums))};
        return m_coalesced;
    }

    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        const auto& [positions, values] = coalesced(job);
        std::ranges::fill(out, std::byte{0});
        const Range wanted{offset, offset + std::ssize(out)};
        for (auto at = std::ranges::lower_bound(positions, offset / m_itemSize);
             at != positions.end() && *at * m_itemSize < wanted.end; ++at) {
            const std::int64_t start = *at * m_itemSize;
            const Range common = wanted.intersected({start, start + m_itemSize});
            values->read((at - positions.begin()) * m_itemSize + common.begin - start,
                         out.subspan(common.begin - offset, common.size()), job);
        }
    }

    SparseParts m_parts;
    std::int64_t m_itemSize;
    mutable std::mutex m_mutex;
    mutable Coalesced m_coalesced;
};

} // namespace

std::vector<NamedTensor> SparseParts::named() const {
    std::vector<NamedTensor> parts = {{"values", values}, {"indices", indices}};
    if (starts)
        parts.push_back({"starts", *starts});
    return parts;
}

Tensor densified(SparseParts parts) {
    // The parts may be broadcast views, whose sizes the file does not bound.
    constexpr std::int64_t workingBytesEach = 32;
    const std::int64_t most =
        std::max({parts.values.count(), parts.indices.count(), parts.starts ? parts.starts->count() : 0});
    if (most > os::physicalMemory() / workingBytesEach)
        failLimit("sorting its {} stored elements needs more than this machine's memory", grouped(most));

    const DType type = summedType(parts.values.type());
    Shape shape = parts.shape;
    return Tensor::over(std::make_shared<SparseSource>(std::move(parts), type.size()), type, std::move(shape));
}

} // namespace loupe
