#include "tests/support/properties.h"

#include <QByteArray>
#include <QtGlobal>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <numeric>

namespace loupe::testing {

bool holds(const std::function<void()>& property) {
    if (!qEnvironmentVariableIsSet("RC_PARAMS"))
        qputenv("RC_PARAMS", "seed=1 max_success=300");
    return rc::check([&] { property(); });
}

std::int64_t draw(std::int64_t low, std::int64_t high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

void require(bool condition, std::string_view what) {
    if (!condition)
        RC_FAIL(std::string(what));
}

Layout drawView(Layout layout) {
    for (std::int64_t steps = layout.rank() > 0 ? draw(0, 4) : 0; steps > 0; --steps) {
        const auto axis = static_cast<int>(draw(0, layout.rank() - 1));
        const std::int64_t length = layout.shape[axis];
        if (const std::int64_t kind = draw(0, 3); kind == 0 && length > 0) {
            const std::int64_t start = draw(0, length - 1);
            const std::int64_t step = draw(1, 3);
            layout = layout.sliced(axis, start, draw(1, (length - 1 - start) / step + 1), step);
        } else if (kind == 1) {
            layout = layout.reversed(axis);
        } else if (kind == 2) {
            Axes axes(layout.rank());
            std::iota(axes.begin(), axes.end(), 0);
            std::swap(axes[axis], axes.back());
            layout = layout.permuted(axes);
        } else if (length == 1) {
            Shape wider = layout.shape;
            wider[axis] = draw(2, 3);
            layout = layout.expanded(wider);
        }
    }
    return layout;
}

Layout drawStrides(std::int64_t itemSize, std::int64_t storageBytes) {
    Layout layout;
    for (std::int64_t axes = draw(0, 3); axes > 0; --axes) {
        layout.shape.push_back(draw(1, 4));
        layout.strides.push_back(draw(-storageBytes / 12, storageBytes / 12));
    }
    const Range extent = layout.extent(itemSize);
    layout.offset = draw(-extent.begin, storageBytes - extent.end);
    return layout;
}

std::vector<double> valuesOneByOne(const Tensor& tensor, ComplexPart part) {
    const Job job;
    std::vector<std::byte> bytes(tensor.storage()->size());
    StorageReader(tensor.storage(), job).read(0, bytes);
    std::vector<double> values(tensor.count());
    for (std::int64_t position = 0; position < tensor.count(); ++position) {
        const std::int64_t address = tensor.layout().addressOf(indexAt(tensor.shape(), position));
        values[position] = toDouble(decodeElement(tensor.type(), &bytes.at(address)), part);
    }
    return values;
}

void forEachSimdTarget(const std::function<void()>& run) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        qInfo("on %s", hwy::TargetName(target));
        run();
    }
    hwy::SetSupportedTargetsForTest(0);
}

} // namespace loupe::testing
