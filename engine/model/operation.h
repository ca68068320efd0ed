#pragma once

#include "engine/formats/onnx/model.h"
#include "engine/ops/term.h"

#include <map>

namespace loupe::model {

using Integers = std::vector<std::int64_t>;
using Tensors = std::vector<Tensor>;

/// A node with its inputs, as its operator sees it. Whatever is missing or of the wrong kind throws, by name.
class Operation {
public:
    Operation(const onnx::Node& node, std::int64_t opset, std::vector<std::optional<Tensor>> inputs)
        : m_node(&node), m_opset(opset), m_inputs(std::move(inputs)) {}

    const onnx::Node& node() const { return *m_node; }
    const std::string& op() const { return m_node->op; }
    std::int64_t opset() const { return m_opset; }

    bool has(std::size_t input) const { return input < m_inputs.size() && m_inputs[input]; }
    const Tensor& operator[](std::size_t input) const;
    Tensors all() const;
    bool wants(std::size_t output) const { return output < m_node->outputs.size() && !m_node->outputs[output].empty(); }

    /// That of the first input.
    Scalar type() const { return (*this)[0].scalar(); }
    /// The type that the first input, and those from `first` on, must have in common.
    Scalar commonType(std::size_t first = 1) const;
    /// An input in a formula that is worked out in at least float32.
    ops::Term term(std::size_t input = 0) const { return {(*this)[input], kernel::computeType(type())}; }

    template <typename T>
    std::optional<T> attribute(std::string_view name) const {
        const onnx::Attribute* found = find(name);
        if (found && !std::holds_alternative<T>(*found))
            fail("its attribute {} is of the wrong kind", name);
        return found ? std::optional(std::get<T>(*found)) : std::nullopt;
    }
    std::int64_t integer(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
    double real(std::string_view name, double fallback) const { return attribute<double>(name).value_or(fallback); }
    /// The attribute's text, which must be one of `choices`. The first is the default.
    std::string_view choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
    /// `choices` are the names of the enumerators, in order.
    template <typename Enum>
    Enum choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
        return static_cast<Enum>(std::ranges::find(choices, choice(name, choices)) - choices.begin());
    }
    int axis(std::int64_t fallback) const { return ops::axisOf(integer("axis", fallback), (*this)[0].rank()); }

    /// A list that is an attribute in the earlier opsets, and an input in the later ones.
    std::optional<Integers> integers(std::string_view name, std::size_t input) const;
    Integers required(std::string_view name, std::size_t input) const;

private:
    const onnx::Attribute* find(std::string_view name) const;

    const onnx::Node* m_node;
    std::int64_t m_opset;
    std::vector<std::optional<Tensor>> m_inputs;
};

/// The operators of the default domain, by name.
class Operators {
public:
    using Body = std::function<Tensors(const Operation&)>;

    /// `names` are joined with spaces. `body` returns a tensor, or one for each output.
    template <typename Function>
    void add(std::string_view names, Function body) {
        addEach(names, [body](const Operation& operation) -> Tensors {
            if constexpr (std::is_same_v<decltype(body(operation)), Tensors>)
                return body(operation);
            else
                return {Tensor(body(operation))};
        });
    }

    /// Null if there is none.
    const Body* find(const onnx::Node& node) const;
    const std::map<std::string, Body>& all() const { return m_bodies; }

private:
    void addEach(std::string_view names, const Body& body);

    std::map<std::string, Body> m_bodies;
};

const Operators& operators();

// Each is defined in the file of its name in operators/, and listed in operation.cpp.
void addConstants(Operators& table);
void addElementwise(Operators& table);
void addIndexing(Operators& table);
void addNormalisations(Operators& table);
void addProducts(Operators& table);
void addReductions(Operators& table);
void addResizing(Operators& table);
void addShapes(Operators& table);
void addWindows(Operators& table);

/// Throws if it cannot be decoded.
const Tensor& valuesOf(const TensorEntry& entry);
/// Throws for a type that has no numbers to compute with.
Scalar typeNumbered(std::int64_t type);

} // namespace loupe::model
