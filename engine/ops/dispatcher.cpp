#include "engine/ops/dispatcher.h"

#include "engine/cpu/backend.h"
#include "engine/platform/limits.h"

#include <chrono>
#include <utility>

namespace loupe::ops {
namespace {

thread_local Dispatcher* youngest = nullptr;

std::vector<KernelRecord::Operand> described(std::span<const Tensor> tensors) {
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

void Dispatcher::run(const kernel::Attributes& attributes, std::span<const Tensor> inputs,
                     std::span<const Tensor> outputs) {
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
        if (output.count() > limits::expandedElements && std::holds_alternative<kernel::Map>(attributes))
            TensorReader(output, *m_job).requireVisitable(output.layout());
    }

    const std::vector<Tensor> loaded =
        m_backends ? m_backends->weights().inMemory(attributes, inputs, *m_job) : std::vector<Tensor>();
    kernel::Operands operands{loaded.empty() ? inputs : loaded, outputs, *m_job};
    const bool isTraced = m_trace && m_trace->capacity > 0;
    const bool isTimed = isTraced || timing;
    Backends::Pick pick = m_backends ? m_backends->pick(choice, attributes, operands) : Backends::Pick{&cpu::backend()};
    auto& [backend, fallback] = pick;
    if (backend != &cpu::backend() && isTimed)
        operands.stopwatch = std::make_shared<kernel::Stopwatch>();
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = isTimed ? Clock::now() : Clock::time_point();
    try {
        backend->run(attributes, operands);
    } catch (const Declined&) {
        if (choice.kind != BackendChoice::Kind::Auto)
            throw;
        operands.stopwatch = nullptr;
        pick = {&cpu::backend(), translatable("the device had no room for it")};
        backend->run(attributes, operands);
    }
    for (const Tensor& output : outputs)
        output.storage()->setLastWriter(backend->name());
    if (!isTimed)
        return;

    const std::chrono::duration<double> taken = Clock::now() - start;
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
