#include "engine/autograd/tape.h"

#include "engine/tensor/sharing/overlap.h"

#include <ranges>

namespace loupe::autograd {
namespace {

void requireReal(const Tensor& tensor) {
    if (classOf(tensor.scalar()) == TypeClass::Complex)
        fail("gradients of complex numbers are not supported; detach the tensor first");
}

std::vector<ops::Saved> indicesOf(ops::Forward& forward) {
    std::vector<ops::Saved> indices;
    for (std::size_t number = 1; number < forward.inputs.size(); ++number)
        indices.push_back(forward.input(number));
    return indices;
}

} // namespace

std::uint64_t Tape::newOrigin() {
    static std::atomic<std::uint64_t> origins = 0;
    return ++origins;
}

Tape::Key Tape::keyOf(const Tensor& tensor) {
    return {tensor.origin(), tensor.origin() == 0 ? tensor.storage()->id() : 0};
}

bool Tape::follows(const Tensor& tensor) const {
    const auto found = m_followed.find(keyOf(tensor));
    if (found == m_followed.end())
        return false;
    requireReal(tensor);
    return found->second.type == tensor.scalar(); // Its bytes as another type are no function of it.
}

Tape::Key Tape::use(const Tensor& tensor) {
    const Range extent = tensor.extent();
    Followed& followed = m_followed.try_emplace(keyOf(tensor), Followed{tensor.scalar(), extent}).first->second;
    if (!extent.empty())
        followed.extent = {std::min(followed.extent.begin, extent.begin), std::max(followed.extent.end, extent.end)};
    followed.used = true;
    return keyOf(tensor);
}

void Tape::addInput(const Tensor& input) {
    requireReal(input);
    m_inputs.push_back({use(input), input.layout(), input.scalar()});
    m_followed.at(keyOf(input)).used = input.count() == 0; // No kernel would tell.
}

void Tape::addOutput(const Tensor& output) {
    m_outputs.push_back({use(output), output.layout(), output.scalar()});
}

Tape::Read Tape::readOf(const kernel::Attributes& attributes, ops::Forward& forward) {
    const Tensor& input = forward.inputs[forward.wanted];
    Read read{use(input), {input.layout()}, ops::passGradient};
    std::visit(
        [&]<typename Kernel>(const Kernel& kernel) {
            if constexpr (requires { ops::pullbackOf(kernel, forward); })
                read.pullback = ops::pullbackOf(kernel, forward);
            else if constexpr (std::is_same_v<Kernel, kernel::Gather>)
                read.place.indices = indicesOf(forward);
            else if constexpr (!std::is_same_v<Kernel, kernel::Scatter>)
                fail("{} has no gradient", Kernel::name);
        },
        attributes);
    return read;
}

/// A call may overwrite what it has saved itself, as x.mul_(y) does. That is no fault of the script's.
void Tape::keepSavedFrom(const Tensor& output) {
    for (const ops::Saved& saved : std::vector(m_saved))
        if (overlap(*saved, output) != Overlap::No)
            *saved = ops::copy(*saved);
}

void Tape::beforeKernel(const kernel::Attributes& attributes, std::span<const Tensor> inputs,
                        std::span<const Tensor> outputs) {
    const Tensor& output = outputs.front();
    ops::Forward forward{inputs, outputs, 0, kinks};
    Step step{{}, {output.layout()}, follows(output), {}};
    for (; isInexact(output.scalar()) && forward.wanted < inputs.size(); ++forward.wanted)
        if (follows(inputs[forward.wanted]))
            step.reads.push_back(readOf(attributes, forward));
    const bool matters = step.overwrites || !step.reads.empty();
    if (const auto* scatter = std::get_if<kernel::Scatter>(&attributes); scatter && matters) {
        step.written.indices = indicesOf(forward);
        step.overwrites = step.overwrites && !scatter->accumulate;
    }
    m_saved.insert(m_saved.end(), forward.savedInputs.begin(), forward.savedInputs.end());
    keepSavedFrom(output);
    if (!matters)
        return;
    requireReal(output);
    m_saved.insert(m_saved.end(), forward.savedOutputs.begin(), forward.savedOutputs.end());
    step.key = use(output);
    if (output.count() > 0)
        m_steps.push_back(std::move(step));
}

Tape Tape::continued() const {
    Tape next = *this;
    next.m_outputs.clear();
    return next;
}

Tape::Gradients Tape::pullBack(const Gradients& ofOutputs, const std::vector<bool>& wanted) const {
    std::map<Key, Adjoint> adjoints;
    for (const auto& [key, followed] : m_followed)
        adjoints.try_emplace(key, followed.type, followed.extent);
    std::map<Key, std::size_t> inputNumbers;
    for (const End& input : m_inputs)
        inputNumbers.emplace(input.key, inputNumbers.size());
    const auto add = [&](const Key& key, const Place& place, const Tensor& gradient) {
        const auto input = inputNumbers.find(key);
        if (input != inputNumbers.end() && place.indices.empty() && place.layout == m_inputs[input->second].layout)
            adjoints.at(key).addWhole(place.layout, gradient);
        else
            adjoints.at(key).add(place, gradient);
    };

    for (std::size_t number = 0; number < m_outputs.size(); ++number)
        if (const auto& gradient = ofOutputs[number]; gradient && gradient->count() > 0)
            add(m_outputs[number].key, {m_outputs[number].layout}, *gradient);
    for (const Step& step : std::views::reverse(m_steps)) {
        Adjoint& written = adjoints.at(step.key);
        if (written.empty())
            continue;
        const ops::Term gradient(written.take(step.written, step.overwrites));
        for (const Read& read : step.reads) {
            const auto input = inputNumbers.find(read.key);
            if (input == inputNumbers.end() || wanted[input->second] || read.key == step.key)
                add(read.key, read.place, read.pullback(gradient));
        }
    }

    Gradients ofInputs(m_inputs.size());
    for (std::size_t number = 0; number < m_inputs.size(); ++number)
        if (const End& input = m_inputs[number]; wanted[number] && m_followed.at(input.key).used)
            ofInputs[number] = ops::cast(adjoints.at(input.key).read(input.layout), input.type);
    return ofInputs;
}

} // namespace loupe::autograd
