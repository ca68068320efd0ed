#include "engine/ops/indexing.h"

#include "engine/ops/dispatcher.h"
#include "engine/ops/host.h"
#include "engine/ops/reductions.h"

namespace loupe::ops {
namespace {

Layout tableLayout(const Layout& source, const Axes& axes, const Layout& rest) {
    return Layout{lengthsOf(source.shape, axes), lengthsOf(source.strides, axes), source.offset}.nested(rest);
}

int axesTakenBy(const Subscript& subscript) {
    if (const auto* tensor = std::get_if<Tensor>(&subscript))
        return tensor->scalar() == Scalar::Bool ? tensor->rank() : 1;
    return std::holds_alternative<std::int64_t>(subscript) || std::holds_alternative<Slice>(subscript) ? 1 : 0;
}

/// Applies subscripts from left to right.
class Subscripting {
public:
    Subscripting(Tensor tensor, IndexingRules rules, int skipped, bool hasTensors)
        : m_view(std::move(tensor)), m_rules(rules), m_skipped(skipped), m_hasTensors(hasTensors) {}

    void operator()(std::int64_t position) {
        if (m_hasTensors && m_rules.integersJoinTensors)
            return pick(scalar(position));
        m_view = select(m_view, m_axis, position);
    }

    void operator()(const Slice& range) {
        m_view = slice(m_view, m_axis, range);
        pass(1);
    }

    void operator()(NewAxis /*axis*/) {
        m_view = unsqueeze(m_view, m_axis, m_rules.newAxesHaveNoStride ? std::optional<std::int64_t>(0) : std::nullopt);
        pass(1);
    }

    void operator()(Ellipsis /*dots*/) {
        if (m_skipped > 0 || m_rules.integersJoinTensors)
            pass(m_skipped);
    }

    void operator()(const Tensor& tensor) {
        if (tensor.scalar() != Scalar::Bool)
            return pick(tensor);
        if (tensor.rank() == 0) {
            m_view = unsqueeze(m_view, m_axis);
            return (*this)(unsqueeze(tensor, 0));
        }
        const Shape covered(m_view.shape().begin() + m_axis, m_view.shape().begin() + m_axis + tensor.rank());
        if (covered != tensor.shape())
            throw OutOfRange(phrase("a mask of shape {} does not match axes of shape {}", tupleText(tensor.shape()),
                                    tupleText(covered)));
        const Tensor rows = nonzero(tensor);
        for (int axis = 0; axis < tensor.rank(); ++axis)
            pick(select(rows, 0, axis));
    }

    Selection finish() const {
        if (m_axes.empty())
            return m_view;
        return Picks::at(m_view, m_axes, m_indices, m_separated ? 0 : m_axes.front());
    }

private:
    void pass(int axes) {
        m_axis += axes;
        m_gap = !m_axes.empty();
    }

    void pick(const Tensor& indices) {
        m_separated = m_separated || m_gap;
        m_axes.push_back(m_axis++);
        m_indices.push_back(indices);
    }

    Tensor m_view;
    IndexingRules m_rules;
    int m_skipped;
    bool m_hasTensors;
    int m_axis = 0;
    bool m_gap = false;
    bool m_separated = false;
    Axes m_axes;
    std::vector<Tensor> m_indices;
};

} // namespace

void requireIndices(const Tensor& indices, std::int64_t lowest, std::int64_t length) {
    if (classOf(indices.scalar()) != TypeClass::Integer)
        fail("indices must be integers, not {}", indices.type().name());
    if (indices.count() == 0)
        return;
    constexpr std::int64_t few = 256; // Then looking at them is quicker than two reductions.
    const bool areAtHand = indices.count() <= few && indices.storage()->residency().side == Residency::Side::Host &&
                           indices.scalar() == Scalar::Int64 && indices.isRowMajor();
    const auto endOf = [&](Reduction end) { return integers(reduce(end, indices, {}, Scalar::Int64)).front(); };
    const Integers candidates = areAtHand ? integers(indices) : Integers{endOf(Reduction::Max), endOf(Reduction::Min)};
    const auto [least, most] = std::ranges::minmax(candidates);
    for (const std::int64_t index : {most, least})
        if (index < lowest || index >= length)
            throw OutOfRange(phrase("index {} is out of range for length {}", index, length));
}

Tensor nonzero(const Tensor& tensor) {
    const Tensor mask = contiguous(tensor, Scalar::Bool);
    Tensor rows =
        zeros(Scalar::Int64, {mask.rank(), integers(reduce(Reduction::Sum, mask, {}, Scalar::Int64)).front()});
    dispatch(kernel::Nonzero{}, {mask}, {rows});
    return rows;
}

Picks::Picks(const Tensor& source, const Axes& axes, std::vector<Tensor> indices, const Layout& rest)
    : m_source(source), m_table(source.viewAs(tableLayout(source.layout(), axes, rest))), m_indices(std::move(indices)),
      m_shape(rest.shape) {}

Picks Picks::at(const Tensor& source, const Axes& axes, const std::vector<Tensor>& indices, int place) {
    const Shape together = broadcastShapes(indices);
    const Axes others = otherAxes(axes, source.rank());
    Layout rest{lengthsOf(source.shape(), others), lengthsOf(source.layout().strides, others)};
    rest.shape.insert(rest.shape.begin() + place, together.begin(), together.end());
    rest.strides.insert(rest.strides.begin() + place, together.size(), 0);

    std::vector<Tensor> aligned;
    for (std::size_t number = 0; number < axes.size(); ++number) {
        const std::int64_t length = source.shape()[axes[number]];
        if (elementCount(together) > 0 || indices[number].rank() == 0)
            requireIndices(indices[number], -length, length);
        Tensor index = cast(indices[number], Scalar::Int64);
        for (int after = place; after < std::ssize(others); ++after)
            index = unsqueeze(index, index.rank());
        aligned.push_back(std::move(index));
    }
    Picks picks(source, axes, std::move(aligned), rest);
    for (int axis = place; axis < place + std::ssize(together); ++axis)
        picks.m_indexedAxes.push_back(axis);
    return picks;
}

Picks Picks::along(const Tensor& source, int axis, const Tensor& indices) {
    bool fits = indices.rank() == source.rank();
    for (int other = 0; fits && other < source.rank(); ++other)
        fits = other == axis || indices.shape()[other] <= source.shape()[other];
    if (!fits)
        fail("indices of shape {} do not fit a tensor of shape {} along axis {}", tupleText(indices.shape()),
             tupleText(source.shape()), axis);
    requireIndices(indices, -source.shape()[axis], source.shape()[axis]);
    Layout rest{indices.shape(), source.layout().strides};
    rest.strides[axis] = 0;
    return {source, {axis}, {cast(indices, Scalar::Int64)}, rest};
}

Tensor Picks::gather(const AxisOrder& order) const {
    Tensor output = blank(m_table.scalar(), m_shape, order);
    std::vector<Tensor> inputs = {m_table};
    for (const Tensor& index : m_indices)
        inputs.push_back(broadcastTo(index, m_shape));
    dispatch(kernel::Gather{}, inputs, {output});
    return output;
}

void Picks::scatter(const Tensor& values, bool accumulate) const {
    const Scalar type = m_table.scalar();
    if (accumulate && (kernel::computeType(type) != type || type == Scalar::Bool))
        throw std::logic_error("sums are scattered in a compute type");
    std::vector<Tensor> inputs = {broadcastTo(apartFrom(m_source, cast(values, type)), m_shape)};
    for (const Tensor& index : m_indices)
        inputs.push_back(broadcastTo(apartFrom(m_source, index), m_shape));
    if (elementCount(m_shape) > 0)
        dispatch(kernel::Scatter{accumulate}, inputs, {m_table});
}

Selection subscript(const Tensor& tensor, const std::vector<Subscript>& subscripts, IndexingRules rules) {
    std::int64_t taken = 0;
    int ellipses = 0;
    bool hasTensors = false;
    for (const Subscript& each : subscripts) {
        taken += axesTakenBy(each);
        ellipses += std::holds_alternative<Ellipsis>(each) ? 1 : 0;
        hasTensors = hasTensors || std::holds_alternative<Tensor>(each);
    }
    if (taken > tensor.rank())
        throw OutOfRange(phrase("{} indices are too many for a tensor of rank {}", taken, tensor.rank()));
    if (ellipses > 1)
        fail("an index can have only one '...'");
    Subscripting steps(tensor, rules, tensor.rank() - static_cast<int>(taken), hasTensors);
    for (const Subscript& each : subscripts)
        std::visit(steps, each);
    return steps.finish();
}

void assign(const Selection& selection, Tensor values) {
    const Shape& shape = std::visit([](const auto& each) -> const Shape& { return each.shape(); }, selection);
    while (values.rank() > std::ssize(shape) && values.shape().front() == 1)
        values = select(values, 0, 0);
    if (const auto* picks = std::get_if<Picks>(&selection))
        picks->scatter(values);
    else
        copyInto(std::get<Tensor>(selection), values);
}

} // namespace loupe::ops
