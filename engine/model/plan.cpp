#include "engine/model/plan.h"

#include "engine/graph/scopes.h"
#include "engine/model/operation.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe::model {
namespace {

using Kind = graph::Node::Kind;

template <typename T>
std::string listText(const std::vector<T>& items) {
    constexpr std::size_t mostShown = 32;
    using Shown = std::conditional_t<std::is_same_v<T, double>, float, T>;
    const std::vector<Shown> first(items.begin(), items.begin() + std::min(items.size(), mostShown));
    return fmt::format("{}{}", fmt::join(first, ", "), items.size() > mostShown ? ", …" : "");
}

std::string textOf(const onnx::Attribute& attribute) {
    return std::visit(
        []<typename T>(const T& held) -> std::string {
            if constexpr (std::is_same_v<T, onnx::Subgraph>)
                return held->nodes.size() == 1 ? translated("a graph of 1 node")
                                               : phrase("a graph of {} nodes", held->nodes.size());
            else if constexpr (std::is_same_v<T, std::shared_ptr<const TensorEntry>>)
                return held->dtype + ", " + shapeText(held->shape.value_or(Shape()));
            else if constexpr (std::is_same_v<T, std::shared_ptr<const onnx::SparseTensor>>)
                return phrase("sparse, {}", shapeText(held->shape));
            else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
                return listText(std::vector{held});
            else
                return listText(held);
        },
        attribute);
}

std::vector<std::string> partsOf(std::string_view text, std::string_view separator) {
    std::vector<std::string> parts;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;
         text.remove_prefix(end + separator.size()))
        if (end > 0)
            parts.emplace_back(text.substr(0, end));
    return parts;
}

/// "/encoder/layer.0/Add" gives "encoder" and "layer.0". Each of PyTorch's noted scopes repeats the one before.
std::vector<std::string> scopeOf(const onnx::Node& node) {
    if (!node.nameScopes.starts_with("['"))
        return partsOf(node.name, "/");
    std::vector<std::string> scope = partsOf(std::string_view(node.nameScopes).substr(2), "', '");
    for (std::size_t depth = scope.size(); depth-- > 1;)
        if (scope[depth].starts_with(scope[depth - 1] + '.'))
            scope[depth].erase(0, scope[depth - 1].size() + 1);
    return scope;
}

/// Dynamic axes that the file leaves unnamed get a name, so that they can be set.
std::optional<std::vector<std::string>> axesOf(const onnx::Declaration& declared, bool isInput) {
    auto axes = declared.axes;
    for (std::size_t axis = 0; axes && axis < axes->size(); ++axis)
        if ((*axes)[axis].empty())
            (*axes)[axis] = isInput ? fmt::format("{}_{}", declared.name, axis) : "?";
    return axes;
}

class Planner {
public:
    explicit Planner(Plan& plan) : m_plan(&plan), m_graph(&plan.graph), m_nodes(&plan.model->nodes) {}

    void plan() {
        const onnx::Model& model = *m_plan->model;
        for (const onnx::Declaration& input : model.inputs)
            if (!model.initializers.contains(input.name) && !m_plan->valueNamed.contains(input.name))
                addInput(input);
        for (std::size_t number = 0; number < m_nodes->size(); ++number)
            for (const std::string& output : (*m_nodes)[number].outputs)
                m_producers.emplace(output, number);
        if (!m_graph->place.empty())
            addOuterValues();
        m_states.resize(m_nodes->size());
        for (std::size_t number = 0; number < m_nodes->size(); ++number)
            addAfterItsInputs(number);
        for (const onnx::Declaration& output : model.outputs)
            addOutput(output);
        for (const auto* list : {&model.others, &model.outputs})
            for (const onnx::Declaration& declared : *list)
                if (const auto found = m_plan->valueNamed.find(declared.name); found != m_plan->valueNamed.end())
                    declare(m_graph->values[found->second], declared, false);
        graph::groupByScopes(*m_graph, m_scopes);
    }

private:
    enum class State : std::uint8_t { New, Waiting, Added };

    static void declare(graph::Value& value, const onnx::Declaration& declared, bool isInput) {
        if (value.dtype.empty())
            value.dtype = onnx::typeName(declared.type);
        if (const auto axes = axesOf(declared, isInput); axes && !value.shape)
            value.shape = axes->empty() ? translated("scalar") : fmt::format("{}", fmt::join(*axes, " × "));
    }

    int valueNamed(const std::string& name) {
        const auto [found, isNew] = m_plan->valueNamed.try_emplace(name, m_graph->values.size());
        if (!isNew)
            return found->second;
        graph::Value& value = m_graph->values.emplace_back(graph::Value{name});
        if (const auto weight = m_plan->model->initializers.find(name); weight != m_plan->model->initializers.end()) {
            const TensorEntry& entry = m_plan->file->tensors[weight->second];
            value.dtype = entry.dtype;
            value.shape = shapeText(entry.shape.value_or(Shape()));
            value.bytes = entry.bytes;
        }
        return found->second;
    }

    int addNode(graph::Node node, std::vector<std::string> scope) {
        const int number = static_cast<int>(m_graph->nodes.size());
        for (const int output : node.outputs)
            m_graph->values[output].producer = number;
        node.key = number;
        m_graph->nodes.push_back(std::move(node));
        m_scopes.push_back(std::move(scope));
        return number;
    }

    void addInput(const onnx::Declaration& input) {
        const int value = valueNamed(input.name);
        addNode({.kind = Kind::Input, .op = "Input", .name = input.name, .outputs = {value}}, {});
        declare(m_graph->values[value], input, true);
        m_graph->inputs.push_back({input.name, std::string(onnx::typeName(input.type)), axesOf(input, true)});
    }

    void addOuterValues() {
        const auto take = [this](const std::string& name) {
            if (!name.empty() && !exists(name))
                addNode({.kind = Kind::Input, .op = "Outer value", .name = name, .outputs = {valueNamed(name)}}, {});
        };
        for (const onnx::Node& node : *m_nodes)
            std::ranges::for_each(node.inputs, take);
        std::ranges::for_each(m_plan->model->outputs, take, &onnx::Declaration::name);
    }

    bool exists(const std::string& name) const {
        const auto known = m_plan->valueNamed.find(name);
        return m_producers.contains(name) || m_plan->model->initializers.contains(name) ||
               (known != m_plan->valueNamed.end() && m_graph->values[known->second].producer != graph::none);
    }

    void addOutput(const onnx::Declaration& output) {
        const int node = addNode(
            {.kind = Kind::Output, .op = "Output", .name = output.name, .inputs = {valueNamed(output.name)}}, {});
        if (!exists(output.name))
            m_plan->refuse({nullptr, node}, translated("no node makes it"));
    }

    /// A file should have them in that order already.
    void addAfterItsInputs(std::size_t first) {
        std::vector<std::pair<std::size_t, std::size_t>> path; // Nodes, each with how many of its inputs are done.
        const auto enter = [&](std::size_t number) {
            if (m_states[number] == State::New) {
                m_states[number] = State::Waiting;
                path.emplace_back(number, 0);
            }
        };
        for (enter(first); !path.empty();) {
            const auto [number, done] = path.back();
            const onnx::Node& node = (*m_nodes)[number];
            if (done == node.inputs.size()) {
                addStep(number);
                m_states[number] = State::Added;
                path.pop_back();
                continue;
            }
            ++path.back().second;
            if (const auto producer = m_producers.find(node.inputs[done]);
                producer != m_producers.end() && !producer->first.empty())
                enter(producer->second);
        }
    }

    /// Empty if there is nothing wrong with it.
    std::string faultOf(std::size_t number) const {
        const onnx::Node& node = (*m_nodes)[number];
        for (const std::string& input : node.inputs) {
            if (input.empty())
                continue;
            if (!exists(input))
                return phrase("the graph is cut: nothing makes its input {}", quote(input));
            if (m_producers.contains(input) && m_states[m_producers.at(input)] == State::Waiting)
                return phrase("the graph has a cycle: its input {} depends on its own output", quote(input));
        }
        for (const std::string& output : node.outputs)
            if (!output.empty() && !ownsOutput(number, output))
                return phrase("its output {} is made elsewhere too", quote(output));
        if (!operators().find(node))
            return phrase("the operator {} is not supported",
                          quote(node.domain.empty() ? node.op : node.domain + '.' + node.op));
        return {};
    }

    bool ownsOutput(std::size_t number, const std::string& output) const {
        const auto known = m_plan->valueNamed.find(output);
        return m_producers.at(output) == number && !m_plan->model->initializers.contains(output) &&
               (known == m_plan->valueNamed.end() || m_graph->values[known->second].producer == graph::none);
    }

    void addStep(std::size_t number) {
        const onnx::Node& node = (*m_nodes)[number];
        const std::string fault = faultOf(number);
        graph::Node drawn{
            .kind = operators().find(node) ? Kind::Compute : Kind::Unknown, .op = node.op, .name = node.name};
        for (const std::string& input : node.inputs)
            if (!input.empty())
                drawn.inputs.push_back(valueNamed(input));
        for (const std::string& output : node.outputs)
            if (!output.empty() && ownsOutput(number, output))
                drawn.outputs.push_back(valueNamed(output));
        for (const auto& [name, attribute] : node.attributes) {
            drawn.attributes.push_back({name, elided(textOf(attribute), 1000)});
            if (const auto* inner = std::get_if<onnx::Subgraph>(&attribute)) {
                Plan plan(*m_plan, **inner, fmt::format("{}: {}", elided(node.name, 100), elided(name, 100)));
                drawn.subgraphs.push_back({name, std::make_shared<const graph::Graph>(std::move(plan.graph))});
            }
        }
        const bool isWeight = node.op == "Constant" && fault.empty();
        m_plan->steps.push_back({&node, isWeight ? graph::none : addNode(std::move(drawn), scopeOf(node))});
        if (!fault.empty())
            m_plan->refuse(m_plan->steps.back(), fault);
    }

    Plan* m_plan;
    graph::Graph* m_graph;
    const std::vector<onnx::Node>* m_nodes;
    std::unordered_map<std::string_view, std::size_t> m_producers;
    std::vector<State> m_states;
    std::vector<std::vector<std::string>> m_scopes;
};

} // namespace

Plan::Plan(const Collection& modelFile)
    : file(modelFile.hasWeightsDecoded && modelFile.parent ? modelFile.parent.get() : &modelFile),
      model(modelFile.model.get()) {
    if (!model)
        fail("{} is of the format {}, which has no graph; an ONNX model is needed", quote(file->key.address()),
             file->format);
    graph.model = file->key.address();
    Planner(*this).plan();
}

Plan::Plan(const Plan& outer, const onnx::Model& inner, const std::string& place) : file(outer.file), model(&inner) {
    graph.model = outer.graph.model;
    graph.place = outer.graph.place.empty() ? place : outer.graph.place + " › " + place;
    Planner(*this).plan();
}

void Plan::refuse(const Step& step, const std::string& cause) {
    if (step.drawnAs == graph::none) {
        graph.problems.push_back(phrase("node {} (Constant): {}", quote(step.node->name), cause));
        return;
    }
    graph::Node& node = graph.nodes[step.drawnAs];
    node.problem = cause;
    graph.problems.push_back(phrase("node {}: {}", node.title(), cause));
}

void describe(graph::Value& value, const Tensor& tensor) {
    value.dtype = tensor.type().name();
    value.shape = shapeText(tensor.shape());
    value.bytes = tensor.bytes();
}

} // namespace loupe::model
