#pragma once

#include "engine/platform/bytes.h"
#include "engine/platform/small_vector.h"

#include <optional>
#include <vector>

namespace loupe {

using Shape = Integers;
using Strides = Integers;
using Index = Integers;
using Axes = SmallVector<int, 4>;

/// Throws for a negative length, too many axes or a count that overflows.
std::int64_t elementCount(const Shape& shape);

/// Between an index and its position in row-major order.
Index indexAt(const Shape& shape, std::int64_t position);
std::int64_t positionOf(const Shape& shape, const Index& index);

/// Where the elements of a tensor lie in its storage: element i is at byte offset + Σ i[k] · strides[k].
struct Layout {
    Shape shape;
    Strides strides;
    std::int64_t offset = 0;

    static Layout rowMajor(Shape shape, std::int64_t itemSize, std::int64_t offset = 0);
    static Layout columnMajor(Shape shape, std::int64_t itemSize, std::int64_t offset = 0);

    int rank() const { return static_cast<int>(shape.size()); }
    std::int64_t count() const { return elementCount(shape); }
    std::int64_t addressOf(const Index& index) const;

    /// From the lowest byte of any element to just past the highest. Throws if that overflows.
    Range extent(std::int64_t itemSize) const;
    bool isRowMajor(std::int64_t itemSize) const;

    // Views. None moves a byte, and each throws if its arguments do not fit the shape.
    Layout sliced(int axis, std::int64_t start, std::int64_t length, std::int64_t step = 1) const;
    Layout selected(int axis, std::int64_t position) const;
    Layout reversed(int axis) const;
    Layout permuted(const Axes& axes) const;
    Layout expanded(const Shape& target) const;

    /// With the axes of `inner`, a layout within each element, after its own.
    Layout nested(const Layout& inner) const;

    /// Empty if the new shape cannot be written as strides over the same bytes.
    std::optional<Layout> reshaped(const Shape& target, std::int64_t itemSize) const;

    /// The same elements in the same order, on as few axes as possible.
    Layout merged() const;

    auto operator<=>(const Layout&) const = default;
};

/// A layout rearranged so that its row-major order goes through the storage from low addresses to high.
class StorageOrder {
public:
    explicit StorageOrder(const Layout& original);

    /// Merged, with no negative stride. Axes of stride 0 are left out, so a broadcast element comes once.
    const Layout& layout() const { return m_layout; }

    /// Between positions in layout() and indices of the original.
    Index indexAt(std::int64_t position) const;
    std::int64_t positionOf(const Index& index) const;

private:
    Layout m_original;
    Axes m_axes;
    Layout m_layout;
};

} // namespace loupe
