#include "engine/model/operation.h"

#include "engine/ops/host.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe::model {

const Tensor& Operation::operator[](std::size_t input) const {
    if (input < m_inputs.size())
        if (const std::optional<Tensor>& given = m_inputs[input])
            return *given;
    fail("its input {} is missing", input);
}

Tensors Operation::all() const {
    Tensors tensors = {(*this)[0]};
    while (tensors.size() < m_inputs.size())
        tensors.push_back((*this)[tensors.size()]);
    return tensors;
}

Scalar Operation::commonType(std::size_t first) const {
    for (std::size_t input = first; input < m_inputs.size(); ++input)
        if (has(input) && (*this)[input].scalar() != type())
            fail("its inputs must have one type, not {} and {}", nameOf(type()), (*this)[input].type().name());
    return type();
}

const onnx::Attribute* Operation::find(std::string_view name) const {
    for (const auto& [own, attribute] : m_node->attributes)
        if (own == name)
            return &attribute;
    return nullptr;
}

std::int64_t Operation::integer(std::string_view name, std::optional<std::int64_t> fallback) const {
    if (const auto given = attribute<std::int64_t>(name))
        return *given;
    if (!fallback)
        fail("its attribute {} is missing", name);
    return *fallback;
}

std::string_view Operation::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
    const std::string text = attribute<std::string>(name).value_or("");
    const auto* found = text.empty() ? choices.begin() : std::ranges::find(choices, text);
    if (found == choices.end())
        fail("its {} must be one of {}, not {}", name, fmt::join(choices, ", "), quote(text));
    return *found;
}

std::optional<Integers> Operation::integers(std::string_view name, std::size_t input) const {
    if (!has(input))
        return attribute<Integers>(name);
    const Tensor& list = (*this)[input];
    if (classOf(list.scalar()) != TypeClass::Integer || list.rank() > 1)
        fail("its {} must be a list of integers, not {} of shape {}", name, list.type().name(),
             ops::tupleText(list.shape()));
    return ops::integers(list);
}

Integers Operation::required(std::string_view name, std::size_t input) const {
    auto list = integers(name, input);
    if (!list)
        fail("it is given no {}", name);
    return std::move(*list);
}

void Operators::addEach(std::string_view names, const Body& body) {
    for (std::size_t start = 0; start < names.size();) {
        const std::string_view name = names.substr(start, names.find(' ', start) - start);
        if (!m_bodies.emplace(name, body).second)
            throw std::logic_error(std::string(name) + " is added twice");
        start += name.size() + 1;
    }
}

const Operators::Body* Operators::find(const onnx::Node& node) const {
    const auto found = m_bodies.find(node.op);
    return found != m_bodies.end() && (node.domain.empty() || node.domain == "ai.onnx") ? &found->second : nullptr;
}

const Operators& operators() {
    static const Operators all = [] {
        Operators table;
        for (const auto add : {addConstants, addElementwise, addIndexing, addNormalisations, addProducts, addReductions,
                               addResizing, addShapes, addWindows})
            add(table);
        return table;
    }();
    return all;
}

const Tensor& valuesOf(const TensorEntry& entry) {
    if (!entry.values)
        fail("the tensor {} cannot be read: {}", quote(entry.name), entry.unsupported);
    return *entry.values;
}

Scalar typeNumbered(std::int64_t type) {
    const std::optional<Scalar> scalar = onnx::scalarOf(type);
    if (!scalar || scalar == Scalar::Float8E8M0FNU)
        fail("the element type {} is not supported here",
             onnx::typeName(type).empty() ? std::to_string(type) : std::string(onnx::typeName(type)));
    return *scalar;
}

} // namespace loupe::model
