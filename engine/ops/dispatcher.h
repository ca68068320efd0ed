#pragma once

#include "engine/kernel/backend.h"

#include <deque>

/// Ops know no library: the type and the axis order of a result are arguments. They run on the thread's Dispatcher.
namespace loupe::ops {

/// A node of the op graph. It holds no tensor, so it keeps no memory alive.
struct KernelRecord {
    struct Operand {
        std::uint64_t storage;
        Scalar type;
        Shape shape;
    };

    std::string_view op;
    std::string_view backend;
    double seconds;
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
};

/// The latest kernels that ran, oldest first.
struct Trace {
    std::size_t capacity = 10'000;
    std::deque<KernelRecord> kernels;
};

/// While it lives, runs the kernels of its thread's ops.
class Dispatcher {
public:
    explicit Dispatcher(const Job& job, Trace* trace = nullptr);
    ~Dispatcher();
    Dispatcher(const Dispatcher&) = delete;
    Dispatcher& operator=(const Dispatcher&) = delete;

    static Dispatcher& current();

    const Job& job() const { return *m_job; }

    /// Does nothing if the first output is empty.
    void run(const kernel::Attributes& attributes, const std::vector<Tensor>& inputs,
             const std::vector<Tensor>& outputs);

private:
    const Job* m_job;
    Trace* m_trace;
    Dispatcher* m_outer;
};

inline const Job& currentJob() {
    return Dispatcher::current().job();
}

inline void dispatch(const kernel::Attributes& attributes, const std::vector<Tensor>& inputs,
                     const std::vector<Tensor>& outputs) {
    Dispatcher::current().run(attributes, inputs, outputs);
}

} // namespace loupe::ops
