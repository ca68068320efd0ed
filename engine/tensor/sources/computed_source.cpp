#include "engine/tensor/sources/computed_source.h"

#include "engine/platform/checked.h"
#include "engine/tensor/sources/decoded_source.h"

namespace loupe {
namespace {

class FunctionSource final : public ComputedSource {
public:
    FunctionSource(std::int64_t count, std::int64_t itemSize, std::int64_t together, Compute compute)
        : ComputedSource(count / together, itemSize * together), m_together(together), m_compute(std::move(compute)) {}

private:
    void compute(std::int64_t first, Bytes out, const Job& job) const override {
        m_compute(first * m_together, out, job);
    }

    std::int64_t m_together;
    Compute m_compute;
};

/// A few rows of a transposed tensor take a read for each column, so it gathers many at once, and keeps them.
class GatheredSource final : public DecodedSource {
public:
    explicit GatheredSource(const Tensor& tensor)
        : DecodedSource(checkedMultiply(tensor.count(), tensor.type().size()),
                        divideRoundingUp(12 << 20, tensor.type().size()) * tensor.type().size()),
          m_tensor(tensor) {}

    bool sequential() const override { return true; }

private:
    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        readRun(TensorReader(m_tensor, job), offset / m_tensor.type().size(), out);
    }

    Tensor m_tensor;
};

} // namespace

ComputedSource::ComputedSource(std::int64_t units, std::int64_t unitBytes)
    : Source(checkedMultiply(units, unitBytes)), m_unitBytes(unitBytes) {}

void ComputedSource::readWithin(std::int64_t offset, Bytes out, const Job& job) const {
    const std::int64_t mostUnits = divideRoundingUp(256 << 10, m_unitBytes); // What stays in the level 2 cache.
    while (!out.empty()) {
        job.throwIfCancelled();
        const std::int64_t skipped = offset % m_unitBytes;
        const std::int64_t bytes =
            std::min(divideRoundingUp(skipped + std::ssize(out), m_unitBytes), mostUnits) * m_unitBytes;
        const std::int64_t wanted = std::min<std::int64_t>(bytes - skipped, std::ssize(out));
        if (wanted == bytes && reinterpret_cast<std::uintptr_t>(out.data()) % alignof(double) == 0) {
            compute(offset / m_unitBytes, out.first(bytes), job);
        } else {
            Scratch scratch;
            const Bytes units = scratch.take(bytes);
            compute(offset / m_unitBytes, units, job);
            std::ranges::copy(units.subspan(skipped, wanted), out.begin());
        }
        out = out.subspan(wanted);
        offset += wanted;
    }
}

Tensor computedTensor(DType type, Shape shape, Compute compute, std::int64_t together) {
    auto source = std::make_shared<FunctionSource>(elementCount(shape), type.size(), together, std::move(compute));
    return Tensor::over(std::move(source), type, std::move(shape));
}

std::vector<Box> boxesOfRun(const Shape& shape, Range run) {
    if (shape.empty())
        return std::vector<Box>(run.size());
    std::vector<Box> boxes;
    while (!run.empty()) {
        Box box{indexAt(shape, run.begin), Shape(shape.size(), 1)};
        std::int64_t inner = 1;
        std::size_t axis = shape.size() - 1;
        for (; axis > 0 && box.start[axis] == 0 && inner * shape[axis] <= run.size(); --axis)
            inner *= box.shape[axis] = shape[axis];
        box.shape[axis] = std::min(shape[axis] - box.start[axis], run.size() / inner);
        run.begin += inner * box.shape[axis];
        boxes.push_back(std::move(box));
    }
    return boxes;
}

void readRun(const TensorReader& reader, std::int64_t first, Bytes out) {
    const std::int64_t itemSize = reader.tensor().type().size();
    if (out.empty())
        return;
    const Layout whole = reader.tensor().layout().merged();
    for (const Box& box : boxesOfRun(whole.shape, {first, first + std::ssize(out) / itemSize})) {
        const Layout part{box.shape, whole.strides, whole.addressOf(box.start)};
        reader.read(part, out.first(part.count() * itemSize));
        out = out.subspan(part.count() * itemSize);
    }
}

Bytes readRun(const TensorReader& reader, Range run, Scratch& scratch) {
    const Bytes bytes = scratch.take(run.size() * reader.tensor().type().size());
    readRun(reader, run.begin, bytes);
    return bytes;
}

Tensor rowMajorOf(const Tensor& tensor) {
    if (tensor.isRowMajor() || tensor.bytes() == 0)
        return tensor;
    TensorReader(tensor, Job()).requireVisitable(tensor.layout());
    return Tensor::over(std::make_shared<GatheredSource>(tensor), tensor.type().bigEndian(false), tensor.shape());
}

} // namespace loupe
