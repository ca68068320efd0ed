#pragma once

#include "engine/tensor/tensor.h"

namespace loupe {

/// A source that is cheap enough to compute anew at each read, in whole units such as elements or blocks.
class ComputedSource : public Source {
public:
    ComputedSource(std::int64_t units, std::int64_t unitBytes);

protected:
    /// Fills `out`, which is aligned for any element, with the units from `first` on. Called from many threads.
    virtual void compute(std::int64_t first, Bytes out, const Job& job) const = 0;

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const final;

    std::int64_t m_unitBytes;
};

using Compute = std::function<void(std::int64_t first, Bytes out, const Job& job)>;

/// A row-major tensor whose elements `compute` makes whenever they are read, `together` at a time.
Tensor computedTensor(DType type, Shape shape, Compute compute, std::int64_t together = 1);

struct Box {
    Index start;
    Shape shape;
};

/// The few boxes that the row-major positions of `run` make up, in order.
std::vector<Box> boxesOfRun(const Shape& shape, Range run);

/// As many elements as fill `out`, from the row-major position `first` on.
void readRun(const TensorReader& reader, std::int64_t first, Bytes out);
Bytes readRun(const TensorReader& reader, Range run, Scratch& scratch);

/// The same values in row-major order, so that short runs are cheap to read. It copies nothing until it is read.
Tensor rowMajorOf(const Tensor& tensor);

} // namespace loupe
