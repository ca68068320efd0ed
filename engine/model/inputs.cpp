#include "engine/model/inputs.h"

#include "engine/model/operation.h"
#include "engine/model/resampling.h"
#include "engine/ops/reductions.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

#include <cmath>

namespace loupe::model {
namespace {

Scalar typeOf(const graph::Input& input) {
    const std::optional<DType> type = DType::named(input.dtype);
    if (!type || type->typeClass() == TypeClass::Text)
        fail("the input {} is no tensor of numbers", quote(input.name));
    return type->scalar();
}

std::string namesOf(const std::vector<graph::Input>& inputs) {
    std::string names;
    for (const graph::Input& input : inputs)
        names += (names.empty() ? "" : ", ") + quote(input.name);
    return names.empty() ? "none" : elided(names, 400);
}

/// One channel from −1 to 1, along the input's last axis.
Tensor soundFor(const graph::Input& input, const Tensor& samples) {
    ops::Term values(samples, Scalar::Float32);
    if (!isInexact(samples.scalar()))
        values = (values - (samples.scalar() == Scalar::UInt8 ? 128 : 0)) /
                 std::ldexp(1.0, 8 * static_cast<int>(samples.type().size()) - 1);
    Shape shape(std::max<std::size_t>(input.axes ? input.axes->size() : 1, 1), 1);
    shape.back() = samples.shape().front();
    return ops::reshape(samples.rank() > 1 ? ops::mean(values, {Axes{1}}, Scalar::Float32) : values.tensor(), shape);
}

} // namespace

Inputs::Inputs(const Plan& plan, std::map<std::string, std::int64_t> lengths)
    : m_plan(&plan), m_lengths(std::move(lengths)) {
    const std::vector<graph::DynamicAxis> known = plan.graph.dynamicAxes();
    for (const auto& [axis, length] : m_lengths) {
        if (std::ranges::count(known, axis, &graph::DynamicAxis::name) == 0)
            fail("the model has no dynamic axis {}", quote(axis));
        if (length < 0)
            fail("the axis {} cannot have the length {}", quote(axis), length);
    }
}

const graph::Input& Inputs::inputNamed(const std::string& name) const {
    const std::vector<graph::Input>& inputs = m_plan->graph.inputs;
    const auto found =
        name.empty() && inputs.size() == 1 ? inputs.begin() : std::ranges::find(inputs, name, &graph::Input::name);
    if (found == inputs.end())
        fail("{}; the model's inputs are: {}",
             name.empty() ? translated("say which input is meant") : phrase("there is no input {}", quote(name)),
             namesOf(inputs));
    return *found;
}

std::optional<std::int64_t> Inputs::lengthOf(const std::string& axis) const {
    const auto set = m_lengths.find(axis);
    return set != m_lengths.end() ? set->second : graph::fixedLength(axis);
}

void Inputs::give(const std::string& name, const Tensor& tensor) {
    const graph::Input& input = inputNamed(name);
    const Scalar type = typeOf(input);
    if (tensor.type().typeClass() > std::max(classOf(type), TypeClass::Integer))
        fail("the input {} takes {}, not {}", quote(input.name), input.dtype, tensor.type().name());
    if (const auto& axes = input.axes) {
        bool fits = std::ssize(*axes) == tensor.rank();
        std::vector<std::string> wanted;
        for (std::size_t number = 0; const std::string& axis : *axes) {
            if (fits && !lengthOf(axis))
                m_lengths[axis] = tensor.shape()[number];
            fits = fits && lengthOf(axis) == tensor.shape()[number++];
            wanted.push_back(m_lengths.contains(axis) ? fmt::format("{}={}", axis, m_lengths.at(axis)) : axis);
        }
        if (!fits)
            fail("the input {} takes the shape ({}), not {}", quote(input.name),
                 printable(fmt::format("{}", fmt::join(wanted, ", "))), ops::tupleText(tensor.shape()));
    }
    m_tensors.insert_or_assign(input.name, ops::copy(tensor, type));
}

Tensor Inputs::fitted(const graph::Input& input, const Tensor& image, Pixels pixels) const {
    const std::vector<std::string> axes = input.axes.value_or(std::vector<std::string>());
    const int rank = static_cast<int>(axes.size());
    const auto holdsColours = [&](int axis) { return lengthOf(axes[axis]) == 1 || lengthOf(axes[axis]) == 3; };
    if ((rank != 3 && rank != 4) || (!holdsColours(rank - 3) && !holdsColours(rank - 1)))
        fail("the input {} takes no image: it has no axis of 1 or 3 channels beside two for the pixels",
             quote(input.name));
    const bool channelsFirst = holdsColours(rank - 3);
    Tensor planes = ops::moveAxes(image.rank() == 2 ? ops::unsqueeze(image, 2) : image, {2}, {0});
    planes = ops::narrow(planes, 0, 0, planes.shape()[0] < 3 ? 1 : 3);
    const bool keepsRange = pixels == Pixels::Raw || !isInexact(typeOf(input));
    ops::Term values =
        ops::Term(planes, Scalar::Float32) / ((image.scalar() == Scalar::UInt16 ? 257.0 : 1) * (keepsRange ? 1 : 255));
    for (const int axis : {1, 2}) {
        const std::int64_t from = planes.shape()[axis];
        const std::int64_t to = lengthOf(axes[rank - (channelsFirst ? 3 : 4) + axis]).value_or(from);
        const Resampling smoothly{.mode = Resampling::Mode::Linear, .antialias = true, .excludesOutside = true};
        if (to != from)
            values = values.with(smoothly.apply(values, axis, to, static_cast<double>(to) / static_cast<double>(from)));
    }
    const auto perColour = [](std::array<double, 3> numbers) {
        return ops::fromHost(Scalar::Float64, {3, 1, 1}, std::as_bytes(std::span(numbers)));
    };
    if (pixels == Pixels::ImageNet && !keepsRange)
        values = (values - perColour({0.485, 0.456, 0.406})) / perColour({0.229, 0.224, 0.225});
    const std::int64_t channels = lengthOf(axes[channelsFirst ? rank - 3 : rank - 1]).value_or(1);
    planes = channels == 1 ? ops::mean(values, {Axes{0}, true}, Scalar::Float32) : values.tensor();
    Shape shape = {channels, planes.shape()[1], planes.shape()[2]};
    if (rank == 4)
        shape.insert(shape.begin(), lengthOf(axes.front()).value_or(1));
    planes = ops::broadcastTo(ops::cast(planes, typeOf(input)), shape);
    return channelsFirst ? planes : ops::moveAxes(planes, {rank - 3}, {rank - 1});
}

void Inputs::giveFrom(const std::string& name, const Collection& file, Pixels pixels) {
    const graph::Input& input = inputNamed(name);
    const auto entry = file.tensors.size() == 1 ? file.tensors.begin()
                                                : std::ranges::find(file.tensors, input.name, &TensorEntry::name);
    if (entry == file.tensors.end())
        fail("{} has no tensor {}", quote(file.key.address()), quote(input.name));
    give(input.name, file.format == "image" ? fitted(input, valuesOf(*entry), pixels)
                     : file.format == "wav" ? soundFor(input, valuesOf(*entry))
                                            : valuesOf(*entry));
}

void Inputs::giveAllFrom(const Collection& file, Pixels pixels) {
    const std::vector<graph::Input>& inputs = m_plan->graph.inputs;
    for (const graph::Input& input : inputs)
        if (std::ranges::count(file.tensors, input.name, &TensorEntry::name) > 0 || inputs.size() == 1)
            giveFrom(input.name, file, pixels);
    if (m_tensors.empty() && !inputs.empty())
        fail("{} has no tensor that is named as an input; the model's inputs are: {}", quote(file.key.address()),
             namesOf(inputs));
}

std::vector<std::string> Inputs::missing() const {
    std::vector<std::string> names;
    for (const graph::Input& input : m_plan->graph.inputs)
        if (!m_tensors.contains(input.name))
            names.push_back(input.name);
    return names;
}

/// The rows of the table that the input picks from, as token ids do.
std::int64_t Inputs::indexLimit(const std::string& name) const {
    const auto& weights = m_plan->program->weights;
    for (const Program::Instruction& instruction : m_plan->program->instructions) {
        const onnx::Node& node = instruction.node;
        if (node.op != "Gather" || node.inputs.size() != 2 || node.inputs[1] != name ||
            !weights.contains(node.inputs[0]))
            continue;
        const Shape shape = weights.at(node.inputs[0]).shape.value_or(Shape());
        return shape.empty() ? 1 : std::max<std::int64_t>(shape.front(), 1);
    }
    return 2;
}

/// The tokens that a decoder's cache holds, and those that it is given: the last axis of its first input.
std::pair<std::int64_t, std::int64_t> Inputs::sequenceLengths() const {
    std::pair<std::int64_t, std::int64_t> lengths{0, 1};
    for (const graph::DynamicAxis& axis : m_plan->graph.dynamicAxes())
        if (axis.usualLength == 0)
            lengths.first = m_lengths.at(axis.name);
    if (const auto& axes = m_plan->graph.inputs.front().axes; axes && !axes->empty())
        lengths.second = lengthOf(axes->back()).value_or(1);
    return lengths;
}

Tensor Inputs::drawn(const graph::Input& input, const Shape& shape, ops::RandomStream& random) const {
    const std::string name = lowered(input.name);
    const Scalar type = typeOf(input);
    const auto [past, fresh] = sequenceLengths();
    const auto isNamed = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    if (isNamed("mask"))
        return ops::full(type, shape, true);
    if (!usesRoles)
        return isInexact(type) ? random.normal(type, shape) : random.integers(type, shape, 0, indexLimit(input.name));
    if (isInexact(type))
        return isNamed("speed") || isNamed("scale") ? ops::full(type, shape, true) : random.normal(type, shape);
    if (isNamed("position") && !shape.empty())
        return ops::copy(ops::broadcastTo(ops::sequence(type, shape.back(), past), shape));
    if (isNamed("use_cache") || isNamed("length"))
        return ops::full(type, shape, isNamed("length") ? fresh : past);
    return random.integers(type, shape, 0, indexLimit(input.name));
}

void Inputs::drawMissing(ops::RandomStream& random) {
    for (const graph::DynamicAxis& axis : m_plan->graph.dynamicAxes())
        m_lengths.emplace(axis.name, axis.usualLength);
    for (const std::string& name : missing()) {
        const graph::Input& input = inputNamed(name);
        if (!input.axes)
            fail("the model does not say what shape {} has, so it must be given", quote(name));
        const auto [past, fresh] = sequenceLengths();
        Shape shape;
        for (const std::string& axis : *input.axes)
            shape.push_back(lengthOf(axis).value_or(graph::isWholeSequence(axis) ? past + fresh : 1));
        m_tensors.emplace(name, drawn(input, shape, random));
    }
}

} // namespace loupe::model
