#pragma once

#include "engine/formats/onnx/model.h"
#include "engine/ops/term.h"

#include <map>
#include <set>

namespace loupe::model {

using Tensors = std::vector<Tensor>;

/// A node with its inputs, as its operator sees it. Whatever is missing or of the wrong kind throws, by name.
class Operation {
public:
    Operation(const onnx::Node& node, std::int64_t opset, std::vector<std::optional<Tensor>> inputs)
        : m_node(&node), m_opset(opset), m_inputs(std::move(inputs)) {}

    /// The same node, on other inputs.
    Operation on(std::vector<std::optional<Tensor>> inputs) const { return {*m_node, m_opset, std::move(inputs)}; }

    const onnx::Node& node() const { return *m_node; }
    const std::string& op() const { return m_node->op; }
    std::int64_t opset() const { return m_opset; }

    bool has(std::size_t input) const { return input < m_inputs.size() && m_inputs[input]; }
    const Tensor& operator[](std::size_t input) const;
    std::optional<Tensor> ifGiven(std::size_t input) const { return has(input) ? m_inputs[input] : std::nullopt; }
    /// Throws unless it has so many axes.
    const Tensor& ofRank(std::size_t input, int rank) const;
    /// Of an input with one element.
    std::int64_t wholeAt(std::size_t input) const;
    double realAt(std::size_t input) const;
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
    /// Throws unless it is from 1 to 2³⁰.
    std::int64_t count(std::string_view name, std::optional<std::int64_t> fallback = {}) const;

    /// ONNX's number for the type of an input. Those of fewer than 8 bits are held in wider ones.
    std::int64_t typeNumber(std::size_t input) const;

    /// Has a step on the way to the result shown beside that.
    Tensor show(std::string_view name, Tensor step) const {
        return insides.emplace_back(std::string(name), std::move(step)).second;
    }

    Integers narrowTypes; ///< For each input, or 0.
    mutable std::int64_t narrowTypeOfResult = 0;
    mutable std::vector<std::pair<std::string, Tensor>> insides;

private:
    const onnx::Attribute* find(std::string_view name) const;

    const onnx::Node* m_node;
    std::int64_t m_opset;
    std::vector<std::optional<Tensor>> m_inputs;
};

/// By name, after their domain and a dot unless that is the default.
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

    /// For those whose shapes follow from values, or that read their inputs one by one. An outline passes over them.
    template <typename Function>
    void addNeedingValues(std::string_view name, Function body) {
        add(name, body);
        m_needValues.emplace(name);
    }

    bool needsValues(const onnx::Node& node) const { return m_needValues.contains(node.op); }

    /// The first result of another operator.
    Tensor call(const std::string& name, const Operation& operation) const {
        return m_bodies.at(name)(operation).front();
    }

    /// Null if there is none.
    const Body* find(const onnx::Node& node) const;
    const std::map<std::string, Body>& all() const { return m_bodies; }

private:
    void addEach(std::string_view names, const Body& body);

    std::map<std::string, Body> m_bodies;
    std::set<std::string> m_needValues;
};

const Operators& operators();

// Each is defined in the file of its name in operators/, and listed in operation.cpp.
void addAttention(Operators& table);
void addConstants(Operators& table);
void addDetection(Operators& table);
void addElementwise(Operators& table);
void addIndexing(Operators& table);
void addLosses(Operators& table);
void addNormalisations(Operators& table);
void addProducts(Operators& table);
void addQuantizing(Operators& table);
void addRecurrences(Operators& table);
void addReductions(Operators& table);
void addResizing(Operators& table);
void addShapes(Operators& table);
void addSignals(Operators& table);
void addWindows(Operators& table);

/// Throws if it cannot be decoded.
const Tensor& valuesOf(const TensorEntry& entry);
/// Throws for a type that has no numbers to compute with.
Scalar typeNumbered(std::int64_t type);

/// To the type of that number, by the rules of Cast.
Tensor converted(const Operation& op, const Tensor& tensor, std::int64_t type);

std::vector<double> realsOf(const Tensor& tensor);
Tensor tensorOfReals(const std::vector<double>& reals, const Shape& shape, Scalar type);

/// 0, 1, 2… as int64 along one axis of so many, with length 1 on the others.
ops::Term positionsAlong(int axis, int rank, std::int64_t length);

} // namespace loupe::model
