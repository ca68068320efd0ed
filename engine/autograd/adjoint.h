#pragma once

#include "engine/tensor/tensor.h"

#include <optional>

namespace loupe::autograd {

/// The elements of a storage that a kernel reads or writes.
struct Place {
    Layout layout;
    std::vector<std::shared_ptr<Tensor>> indices = {}; ///< If there are any, `layout` is a table, as for a Gather.
};

/// The gradient of the elements of one storage. Since it goes by their addresses, no view needs a rule of its own.
class Adjoint {
public:
    /// Every place must lie within `extent`, and have elements of `type`.
    Adjoint(Scalar type, Range extent) : m_type(type), m_extent(extent) {}

    bool empty() const { return !m_single && !m_mirror; }

    /// Of several gradients for one element, as in a broadcast, it gets the sum.
    void add(const Place& place, const Tensor& gradient);

    /// As add, but for a place that read() will be asked for, which then tells broadcast elements apart.
    void addWhole(const Layout& layout, const Tensor& gradient);

    /// Elements that lie at one address share its gradient evenly.
    Tensor read(const Layout& layout);

    /// For a place that was written. With `clear`, what it held before the write is left with no gradient.
    Tensor take(const Place& place, bool clear);

private:
    /// Null unless the only gradient so far is for just those elements, in that order.
    std::optional<Tensor> singleFor(const Layout& layout) const;
    Tensor mirrored(const Layout& layout);
    void addToMirror(const Layout& layout, const Tensor& gradient);

    Scalar m_type;
    Range m_extent;
    std::optional<std::pair<Layout, Tensor>> m_single; ///< Most storages are used in one way, and need no mirror.
    std::optional<Tensor> m_mirror;                    ///< A gradient for each element of the extent.
};

} // namespace loupe::autograd
