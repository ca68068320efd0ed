#include "engine/ops/dispatcher.h"

#include "engine/cpu/backend.h"

#include <chrono>
#include <utility>

namespace loupe::ops {
namespace {

thread_local Dispatcher* youngest = nullptr;

std::vector<KernelRecord::Operand> described(const std::vector<Tensor>& tensors) {
    std::vector<KernelRecord::Operand> operands;
    operands.reserve(tensors.size());
    for (const Tensor& tensor : tensors)
        operands.push_back({tensor.storage()->id(), tensor.scalar(), tensor.shape()});
    return operands;
}

bool isLarge(const Tensor& tensor) {
    constexpr std::int64_t largest = 64 << 10;
    return tensor.storage()->size() > largest || tensor.count() > largest;
}

} // namespace

Dispatcher::Dispatcher(const Job& job, Trace* trace, Backends* backends)
    : m_job(&job), m_trace(trace), m_backends(backends), m_outer(std::exchange(youngest, this)) {}

Dispatcher::~Dispatcher() {
    youngest = m_outer;
}

Dispatcher& Dispatcher::current() {
    if (!youngest)
        throw std::logic_error("an op was called on a thread that has no dispatcher");
    return *youngest;
}

void Dispatcher::finish() const {
    if (m_backends)
        m_backends->finish();
}

void Dispatcher::run(const kernel::Attributes& attributes, const std::vector<Tensor>& inputs,
                     const std::vector<Tensor>& outputs) {
    if (watcher)
        watcher->beforeKernel(attributes, inputs, outputs);
    if (outputs.front().count() == 0)
        return;
    if (shapesOnly && (std::ranges::any_of(inputs, isLarge) || std::ranges::any_of(outputs, isLarge))) {
        // Zeros are in range, should they be taken for indices.
        for (const Tensor& output : outputs)
            if (!isLarge(output))
                output.storage()->write(output.extent(), [](Bytes bytes) { std::ranges::fill(bytes, std::byte{0}); });
        return;
    }
    for (const Tensor& input : inputs)
        kernel::computeType(input.scalar());
    for (const Tensor& output : outputs) {
        kernel::computeType(output.scalar());
        if (!output.isPlain())
            fail("this tensor is stored big-endian, conjugated or negated, and cannot be written to; copy it first");
        if (std::holds_alternative<kernel::Map>(attributes))
            TensorReader(output, *m_job).requireVisitable(output.layout());
    }

    kernel::Operands operands{inputs, outputs, *m_job};
    const auto [backend, fallback] =
        m_backends ? m_backends->pick(choice, attributes, operands) : Backends::Pick{&cpu::backend()};
    const bool isTraced = m_trace && m_trace->capacity > 0;
    if (backend != &cpu::backend() && (isTraced || timing))
        operands.stopwatch = std::make_shared<kernel::Stopwatch>();
    const auto start = std::chrono::steady_clock::now();
    backend->run(attributes, operands);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    for (const Tensor& output : outputs)
        output.storage()->setLastWriter(backend->name());

    KernelTiming own;
    operands.stopwatch ? own.addOnDevice(operands.stopwatch) : own.addOnHost(taken.count(), fallback);
    if (timing)
        timing->add(own);
    if (!isTraced)
        return;
    m_trace->kernels.push_back(
        {kernel::opName(attributes), backend->name(), std::move(own), described(inputs), described(outputs)});
    if (m_trace->kernels.size() > m_trace->capacity)
        m_trace->kernels.pop_front();
}

} // namespace loupe::ops
