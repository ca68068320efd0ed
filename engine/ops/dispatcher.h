#pragma once

#include "engine/ops/backends.h"
#include "engine/ops/kernel_timing.h"
#include "engine/platform/scoped_value.h"

#include <deque>

/// Ops know no library: the type and the axis order of a result are arguments. They run on the thread's Dispatcher.
namespace loupe::ops {

/// A line of a profile. It holds no tensor, so it keeps no memory alive.
struct KernelRecord {
    struct Operand {
        std::uint64_t storage;
        Scalar type;
        Shape shape;
    };

    std::string_view op;
    std::string_view backend;
    KernelTiming timing;
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    std::string node = {}; ///< Of a model, which whoever runs that fills in.
};

/// The latest kernels that ran, oldest first.
struct Trace {
    std::size_t capacity = 10'000;
    std::deque<KernelRecord> kernels;
};

/// Hears of each kernel just before it runs, and may run others.
class KernelWatcher {
public:
    virtual void beforeKernel(const kernel::Attributes& attributes, std::span<const Tensor> inputs,
                              std::span<const Tensor> outputs) = 0;

protected:
    ~KernelWatcher() = default;
};

/// While it lives, runs the kernels of its thread's ops.
class Dispatcher {
public:
    /// Without `backends`, all run on the CPU.
    explicit Dispatcher(const Job& job, Trace* trace = nullptr, Backends* backends = nullptr);
    ~Dispatcher();
    Dispatcher(const Dispatcher&) = delete;
    Dispatcher& operator=(const Dispatcher&) = delete;

    static Dispatcher& current();

    const Job& job() const { return *m_job; }

    /// Waits for the kernels that are queued on a device.
    void finish() const;

    BackendChoice choice;
    KernelTiming* timing = nullptr; ///< Is told of each kernel.
    KernelWatcher* watcher = nullptr;
    /// Skips the kernels of all but small tensors, so that ops give their shapes at once, and no values to go by.
    bool shapesOnly = false;

    /// Does nothing if the first output is empty.
    void run(const kernel::Attributes& attributes, std::span<const Tensor> inputs, std::span<const Tensor> outputs);

private:
    const Job* m_job;
    Trace* m_trace;
    Backends* m_backends;
    Dispatcher* m_outer;
};

/// While it lives, the thread's dispatcher has this watcher, or none.
struct Watching : ScopedValue<KernelWatcher*> {
    explicit Watching(KernelWatcher* watcher) : ScopedValue(Dispatcher::current().watcher, watcher) {}
};

inline const Job& currentJob() {
    return Dispatcher::current().job();
}

inline void dispatch(const kernel::Attributes& attributes, const std::vector<Tensor>& inputs,
                     const std::vector<Tensor>& outputs) {
    Dispatcher::current().run(attributes, inputs, outputs);
}

} // namespace loupe::ops
