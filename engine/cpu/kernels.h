#pragma once

#include "engine/kernel/kernels.h"
#include "engine/tensor/tensor.h"

namespace loupe::cpu {

/// A tensor as a kernel sees it.
struct Operand {
    Scalar type;
    Layout layout;
    std::byte* bytes = nullptr;           ///< What the layout addresses. Null for an input that is streamed.
    const TensorReader* stream = nullptr; ///< For an input that is in a file, or whose bytes are not its values.

    template <typename T>
    T* data(std::int64_t offset = 0) const {
        return reinterpret_cast<T*>(bytes + layout.offset + offset);
    }
};

struct Call {
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    const Job& job;

    /// Runs tasks on all threads, with a check for cancelling before each and a report of progress after it.
    template <typename Task>
    void forEachTask(std::int64_t count, const Task& task) const {
        runTasks(count, std::cref(task)); // As a reference, it needs no allocation.
    }

    void runTasks(std::int64_t count, const std::function<void(std::int64_t)>& task) const;
};

// Each is defined in the file of its family, and listed in backend.cpp. The first six can stream their inputs.
void run(const kernel::Map& map, const Call& call);
void run(const kernel::Reduce& reduce, const Call& call);
void run(const kernel::CumulativeSum& sum, const Call& call);
void run(const kernel::Softmax& softmax, const Call& call);
void run(const kernel::Sort& sort, const Call& call);
void run(const kernel::Gather& gather, const Call& call);
void run(const kernel::Scatter& scatter, const Call& call);
void run(const kernel::Nonzero& nonzero, const Call& call);
void run(const kernel::Sequence& sequence, const Call& call);
void run(const kernel::Random& random, const Call& call);
void run(const kernel::MatMul& product, const Call& call);
void run(const kernel::Convolve& convolve, const Call& call);
void run(const kernel::Pool& pool, const Call& call);
void run(const kernel::Decompose& decompose, const Call& call);

} // namespace loupe::cpu
