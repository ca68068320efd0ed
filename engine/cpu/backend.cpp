#include "engine/cpu/backend.h"

#include "engine/cpu/kernels.h"
#include "engine/kernel/packing.h"
#include "engine/platform/parallel.h"
#include "engine/tensor/pieces.h"

#include <forward_list>

namespace loupe::cpu {
namespace {

/// The same values in plain memory.
Tensor decoded(const Tensor& tensor, const Job& job) {
    const kernel::Packing packing(tensor);
    const Layout& distinct = packing.distinct;
    const Tensor packed = Tensor::inMemory(tensor.scalar(), distinct.shape, Filling::Blank);
    const std::int64_t itemSize = tensor.type().size();
    const TensorReader reader(tensor, job);
    const Pieces pieces(distinct, 1 << 20);
    packed.storage()->write(packed.extent(), [&](Bytes bytes) {
        parallelFor(pieces.count(), reader.sequential(), [&](std::int64_t number) {
            const Piece piece = pieces[number];
            reader.read(piece.layout, bytes.subspan(piece.first * itemSize, piece.layout.count() * itemSize));
        });
    });
    return packed.viewAs(packing.packed);
}

/// Whether the kernel is better off reading this input as it goes than having it decoded first.
template <typename Kernel>
bool streams(const kernel::Operands& operands, std::size_t input) {
    if constexpr (std::is_same_v<Kernel, kernel::Gather>) // A few rows of a large table.
        return input == 0 && operands.outputs[0].bytes() * 64 < operands.inputs[0].extent().size();
    if constexpr (std::is_same_v<Kernel, kernel::Reduce>)
        return input == 0;
    return std::is_same_v<Kernel, kernel::Map> || std::is_same_v<Kernel, kernel::CumulativeSum> ||
           std::is_same_v<Kernel, kernel::Softmax> || std::is_same_v<Kernel, kernel::Sort>;
}

using Streams = bool (*)(const kernel::Operands&, std::size_t);

/// Takes each output through its storage's door, and calls `body` when all are open.
void openOutputs(std::span<const Tensor> outputs, Call& call, const std::function<void()>& body) {
    if (outputs.empty())
        return body();
    const Tensor& output = outputs.front();
    const Range extent = output.extent();
    const auto edit = [&](Bytes bytes) {
        call.outputs.push_back({output.scalar(), output.layout(), bytes.data()});
        call.outputs.back().layout.offset -= extent.begin;
        openOutputs(outputs.subspan(1), call, body);
    };
    output.storage()->write(extent, std::cref(edit));
}

void runOnHost(const kernel::Operands& operands, Streams canStream, const std::function<void(const Call&)>& body) {
    Call call{.job = operands.job};
    std::vector<Tensor> copies;
    std::forward_list<TensorReader> readers;
    call.inputs.reserve(operands.inputs.size());
    for (std::size_t number = 0; number < operands.inputs.size(); ++number) {
        const Tensor* input = &operands.inputs[number];
        if (!kernel::isAddressable(*input)) {
            const TensorReader& reader = readers.emplace_front(*input, operands.job);
            // A reader would wait for ever on a storage that is open for writing.
            if (canStream(operands, number) && !reader.sequential() &&
                input->storage() != operands.outputs[0].storage()) {
                call.inputs.push_back({.type = input->scalar(), .layout = input->layout(), .stream = &reader});
                continue;
            }
            input = &copies.emplace_back(decoded(*input, operands.job));
        }
        // Should a write un-share this very buffer, its other holder keeps it alive, with the same bytes.
        call.inputs.push_back({input->scalar(), input->layout(),
                               const_cast<std::byte*>(input->storage()->onHost(input->extent(), operands.job))});
    }
    openOutputs(operands.outputs, call, [&] { body(call); });
}

template <typename... Kernels>
kernel::Backend backendOf(std::type_identity<std::variant<Kernels...>>) {
    kernel::Backend made("cpu");
    (made.add<Kernels>([](const Kernels& attributes, const kernel::Operands& operands) {
        if constexpr (std::is_same_v<Kernels, kernel::Supplied>)
            attributes.run(operands);
        else
            runOnHost(operands, streams<Kernels>, [&](const Call& call) { run(attributes, call); });
    }),
     ...);
    return made;
}

} // namespace

void Call::runTasks(std::int64_t count, const std::function<void(std::int64_t)>& task) const {
    job.restart(static_cast<double>(count));
    parallelFor(count, false, [&](std::int64_t number) {
        job.checkpoint();
        task(number);
        job.advance(1);
    });
}

std::function<void(const kernel::Operands&)> onHost(std::function<void(const Call&)> body) {
    return [own = std::move(body)](const kernel::Operands& operands) {
        runOnHost(operands, streams<kernel::Supplied>, own);
    };
}

const kernel::Backend& backend() {
    static const kernel::Backend all = backendOf(std::type_identity<kernel::Attributes>());
    return all;
}

} // namespace loupe::cpu
