#include "engine/kernel/packing.h"

namespace loupe::kernel {

bool isAddressable(const Tensor& tensor) {
    const std::int64_t misalignment = tensor.type().wordSize() - 1;
    std::int64_t addressBits = tensor.layout().offset;
    for (const std::int64_t stride : tensor.layout().strides)
        addressBits |= stride;
    return tensor.storage()->inMemory() && tensor.isPlain() && (addressBits & misalignment) == 0;
}

Packing::Packing(const Tensor& tensor)
    : distinct{.offset = tensor.layout().offset}, packed{tensor.shape(), Strides(tensor.rank())} {
    const Layout& layout = tensor.layout();
    Axes axes;
    for (int axis = 0; axis < layout.rank(); ++axis)
        if (layout.strides[axis] != 0)
            axes.push_back(axis);
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return std::abs(layout.strides[axis]); });
    for (const int axis : axes) {
        distinct.shape.push_back(layout.shape[axis]);
        distinct.strides.push_back(layout.strides[axis]);
    }
    const Layout written = Layout::rowMajor(distinct.shape, tensor.type().size());
    for (std::size_t place = 0; place < axes.size(); ++place)
        packed.strides[axes[place]] = written.strides[place];
}

} // namespace loupe::kernel
