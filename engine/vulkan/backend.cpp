#include "engine/vulkan/backend.h"

#include "engine/kernel/packing.h"
#include "engine/tensor/pieces.h"
#include "engine/vulkan/kernels.h"

namespace loupe::vulkan {
namespace {

std::shared_ptr<Device> sharedDevice(const kernel::DeviceInfo& info) try {
    static std::mutex mutex;
    static std::vector<std::weak_ptr<Device>> open;
    const std::scoped_lock lock(mutex);
    std::erase_if(open, [](const auto& each) { return each.expired(); });
    for (const auto& each : open)
        if (auto device = each.lock(); device && device->info() == info && !device->isLost())
            return device;
    auto device = std::make_shared<Device>(info);
    open.push_back(device);
    return device;
} catch (const Refusal& refusal) {
    throw Error(Error::Kind::System, phrase("{} cannot be opened: {}", info.name, refusal.what()));
}

Scalar shaderTypeOf(const Tensor& tensor) {
    return tensor.scalar() == Scalar::Ticks ? Scalar::Int64 : tensor.scalar();
}

View viewOf(const Tensor& tensor, const std::shared_ptr<DeviceMemory>& memory) {
    return {std::static_pointer_cast<Block>(memory), shaderTypeOf(tensor), tensor.layout()};
}

/// Decodes a piece at a time, into memory that is the kernel's alone.
View uploadedAfresh(const Call& call, const Tensor& tensor) {
    const kernel::Packing packing(tensor);
    const std::int64_t size = tensor.type().size();
    const std::shared_ptr<Block> block = call.device.newBlock(packing.distinct.count() * size, Filling::Blank);
    const TensorReader reader(tensor, call.job);
    const Pieces pieces(packing.distinct, 1 << 19);
    Scratch scratch;
    for (std::int64_t number = 0; number < pieces.count(); ++number)
        block->upload(pieces[number].first * size, reader.read(pieces[number].layout, scratch), call.job);
    if (Traffic::counted) {
        ++Traffic::counted->uploads;
        Traffic::counted->uploadedBytes += packing.distinct.count() * size;
    }
    return {block, shaderTypeOf(tensor), packing.packed};
}

View inputOf(const Call& call, const Tensor& tensor, bool mayBeImmediate) {
    if (mayBeImmediate && tensor.extent().size() == tensor.type().size() &&
        tensor.storage()->residency().side <= Residency::Side::Both) {
        View view{.type = shaderTypeOf(tensor), .layout = {tensor.shape(), Strides(tensor.rank())}};
        TensorReader(tensor, call.job)
            .read({.offset = tensor.layout().offset},
                  std::as_writable_bytes(std::span(&view.bits, 1)).first(tensor.type().size()));
        return view;
    }
    if (!kernel::isAddressable(tensor) || isLittleOfHostMemory(tensor))
        return uploadedAfresh(call, tensor);
    return viewOf(tensor, tensor.storage()->onDevice(tensor.extent(), call.device, call.job));
}

/// Takes each output through its storage's door, and calls `body` when all are open.
void openOutputs(std::span<const Tensor> outputs, Call& call, const std::function<void()>& body) {
    if (outputs.empty())
        return body();
    const Tensor& output = outputs.front();
    output.storage()->writeOnDevice(output.extent(), call.device, call.job,
                                    [&](const std::shared_ptr<DeviceMemory>& memory) {
                                        call.outputs.push_back(viewOf(output, memory));
                                        openOutputs(outputs.subspan(1), call, body);
                                    });
}

template <typename... Kernels>
void addKernels(kernel::Backend& backend, const std::shared_ptr<Device>& device) {
    (backend.add<Kernels>([device](const Kernels& attributes, const kernel::Operands& operands) {
        operands.job.restart(0);
        Call call{*device, operands.job, operands.stopwatch};
        for (const Tensor& input : operands.inputs)
            call.inputs.push_back(inputOf(call, input, std::is_same_v<Kernels, kernel::Map>));
        openOutputs(operands.outputs, call, [&] {
            run(attributes, call);
            call.submit();
        });
    }),
     ...);
}

} // namespace

Backend::Backend(const kernel::DeviceInfo& info) : kernel::Backend("vulkan"), m_device(sharedDevice(info)) {
    using namespace kernel;
    addKernels<Map, Sequence, Reduce, CumulativeSum, Softmax, Gather, Scatter, MatMul, Convolve, Pool>(*this, m_device);
}

bool Backend::isLost() const {
    return m_device->isLost();
}

std::int64_t Backend::freeBytes() const {
    return m_device->allocator().budget() - m_device->allocator().bytesInUse();
}

void Backend::finish() const {
    m_device->queue().finish();
}

void Backend::rest() const {
    m_device->allocator().dropEmptyChunks();
    m_device->pipelines().save();
}

} // namespace loupe::vulkan
