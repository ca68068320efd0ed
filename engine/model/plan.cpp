#include "engine/model/plan.h"

#include "engine/graph/scopes.h"
#include "engine/model/operation.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

#include <unordered_set>

namespace loupe::model {
namespace {

using Kind = graph::Node::Kind;

template <typename Items>
std::string listText(const Items& items) {
    using T = typename Items::value_type;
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
            else if constexpr (std::is_same_v<T, onnx::Reference>)
                return held.name;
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
    explicit Planner(Plan& plan) : m_plan(&plan), m_graph(&plan.graph), m_weights(&plan.program->weights) {}

    void plan() {
        const onnx::Model& model = *m_plan->model;
        for (const onnx::Declaration& input : model.inputs)
            if (!m_weights->contains(input.name) && !m_plan->valueNamed.contains(input.name))
                addInput(input);
        for (const onnx::Declaration& output : model.outputs)
            m_results.insert(output.name);
        m_plan->steps = stepsOf(m_plan->program->instructions);
        for (const onnx::Declaration& output : model.outputs)
            addOutput(output);
        for (const auto* list : {&model.others, &model.outputs})
            for (const onnx::Declaration& declared : *list)
                if (const auto found = m_plan->valueNamed.find(declared.name); found != m_plan->valueNamed.end())
                    declare(m_graph->values[found->second], declared, false);
        m_folded.merge(graph::gatherRepeats(m_scopes));
        graph::groupByScopes(*m_graph, m_scopes, true, m_folded);
    }

private:
    using Instruction = Program::Instruction;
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
        if (const auto weight = m_weights->find(name); weight != m_weights->end()) {
            value.dtype = weight->second.dtype;
            value.shape = shapeText(weight->second.shape.value_or(Shape()));
            value.bytes = weight->second.bytes;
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

    bool exists(const std::string& name) const {
        const auto known = m_plan->valueNamed.find(name);
        return m_producers.contains(name) || m_weights->contains(name) ||
               (known != m_plan->valueNamed.end() && m_graph->values[known->second].producer != graph::none);
    }

    void addOutput(const onnx::Declaration& output) {
        Plan::Step step{
            nullptr,
            addNode({.kind = Kind::Output, .op = "Output", .name = output.name, .inputs = {valueNamed(output.name)}},
                    {})};
        if (!exists(output.name))
            m_plan->refuse(step, translated("no node makes it"));
    }

    /// Each after its inputs. A file should have them in that order already.
    std::vector<Plan::Step> stepsOf(const std::vector<Instruction>& instructions) {
        for (const Instruction& instruction : instructions)
            for (const std::string& output : instruction.node.outputs)
                m_producers.emplace(output, &instruction);
        std::vector<Plan::Step> steps;
        std::vector<std::pair<const Instruction*, std::size_t>> path; // Each with how many of its reads are done.
        const auto enter = [&](const Instruction* instruction) {
            if (State& state = m_states[instruction]; state == State::New) {
                state = State::Waiting;
                path.emplace_back(instruction, 0);
            }
        };
        for (const Instruction& first : instructions) {
            for (enter(&first); !path.empty();) {
                const auto [instruction, done] = path.back();
                if (done == instruction->reads.size()) {
                    steps.push_back(stepOf(*instruction));
                    m_states[instruction] = State::Added;
                    path.pop_back();
                    continue;
                }
                ++path.back().second;
                if (const auto producer = m_producers.find(instruction->reads[done]); producer != m_producers.end())
                    enter(producer->second);
            }
        }
        return steps;
    }

    /// Empty if there is nothing wrong with it.
    std::string faultOf(const Instruction& instruction) const {
        const onnx::Node& node = instruction.node;
        for (const std::string& input : instruction.reads) {
            if (!exists(input))
                return phrase("the graph is cut: nothing makes its input {}", quote(input));
            if (m_producers.contains(input) && m_states.at(m_producers.at(input)) == State::Waiting)
                return phrase("the graph has a cycle: its input {} depends on its own output", quote(input));
        }
        for (const std::string& output : node.outputs)
            if (!output.empty() && !ownsOutput(instruction, output))
                return phrase("its output {} is made elsewhere too", quote(output));
        if (!isKnown(instruction))
            return phrase("the operator {} is not supported",
                          quote(node.domain.empty() ? node.op : node.domain + '.' + node.op));
        return {};
    }

    static bool isKnown(const Instruction& instruction) {
        return instruction.isControl() || operators().find(instruction.node);
    }

    bool ownsOutput(const Instruction& instruction, const std::string& output) const {
        const auto known = m_plan->valueNamed.find(output);
        return m_producers.at(output) == &instruction && !m_weights->contains(output) &&
               (known == m_plan->valueNamed.end() || m_graph->values[known->second].producer == graph::none);
    }

    /// Whether it only works out lengths of axes, from those of tensors and from constants.
    bool isOfShapes(const Instruction& instruction) const {
        static const std::set<std::string_view> arithmetic = {"Add",    "Cast",    "Concat", "Div",       "Equal",
                                                              "Gather", "Mod",     "Mul",    "Neg",       "Reshape",
                                                              "Slice",  "Squeeze", "Sub",    "Unsqueeze", "Where"};
        const onnx::Node& node = instruction.node;
        const auto isLength = [&](const std::string& name) { return m_lengths.contains(name); };
        const auto isSmall = [&](const std::string& name) {
            const auto weight = m_weights->find(name);
            return isLength(name) || (weight != m_weights->end()
                                          ? weight->second.bytes <= 64
                                          : m_producers.contains(name) && m_producers.at(name)->node.op == "Constant");
        };
        if (node.outputs.size() != 1 || m_results.contains(node.outputs.front()))
            return false;
        return node.op == "Shape" || node.op == "Size" ||
               (arithmetic.contains(node.op) && std::ranges::any_of(instruction.reads, isLength) &&
                std::ranges::all_of(instruction.reads, isSmall));
    }

    /// It is drawn before the node that holds it, as a group whose results go to that.
    std::vector<Plan::Step> bodyOf(const Instruction& holder, const Program::Body& body, graph::Node& drawn) {
        std::vector<std::string> scope = holder.scope;
        scope.push_back(*m_folded
                             .insert(fmt::format("{}: {}", holder.node.name.substr(holder.node.name.rfind('/') + 1),
                                                 body.attribute))
                             .first);
        for (std::size_t number = 0; const std::string& input : body.inputs) {
            graph::Node start{.kind = Kind::Input, .op = "Input", .name = input, .outputs = {valueNamed(input)}};
            if (number < holder.node.inputs.size() && !holder.node.inputs[number].empty())
                start.inputs.push_back(valueNamed(holder.node.inputs[number]));
            addNode(std::move(start), scope);
            ++number;
        }
        m_results.insert(body.outputs.begin(), body.outputs.end());
        std::vector<Plan::Step> steps = stepsOf(body.instructions);
        for (const std::string& output : body.outputs)
            drawn.inputs.push_back(valueNamed(output));
        return steps;
    }

    Plan::Step stepOf(const Instruction& instruction) {
        const onnx::Node& node = instruction.node;
        const std::string fault = faultOf(instruction);
        Plan::Step step{&instruction, graph::none};
        graph::Node drawn{
            .kind = isKnown(instruction) ? Kind::Compute : Kind::Unknown, .op = node.op, .name = node.name};
        for (const std::string& input : node.inputs)
            if (!input.empty())
                drawn.inputs.push_back(valueNamed(input));
        for (const Program::Body& body : instruction.bodies)
            step.bodies.push_back(bodyOf(instruction, body, drawn));
        for (const std::string& output : node.outputs)
            if (!output.empty() && ownsOutput(instruction, output))
                drawn.outputs.push_back(valueNamed(output));
        for (const auto& [name, attribute] : node.attributes)
            drawn.attributes.push_back({name, elided(textOf(attribute), 1000)});
        if (fault.empty() && isOfShapes(instruction))
            m_lengths.insert(node.outputs.front());
        else if (node.op != "Constant" || !fault.empty())
            step.drawnAs = addNode(std::move(drawn), instruction.scope);
        if (!fault.empty())
            m_plan->refuse(step, fault);
        return step;
    }

    Plan* m_plan;
    graph::Graph* m_graph;
    const std::unordered_map<std::string, TensorEntry>* m_weights;
    std::unordered_map<std::string_view, const Instruction*> m_producers;
    std::unordered_map<const Instruction*, State> m_states;
    std::unordered_set<std::string> m_results; ///< Of the model, or of a body.
    std::unordered_set<std::string> m_lengths;
    std::vector<std::vector<std::string>> m_scopes;
    std::set<std::string> m_folded;
};

} // namespace

Plan::Plan(const Collection& modelFile) : model(modelFile.model) {
    const Collection& stored = modelFile.hasWeightsDecoded && modelFile.parent ? *modelFile.parent : modelFile;
    if (!model)
        fail("{} is of the format {}, which has no graph; an ONNX model is needed", quote(stored.key.address()),
             stored.format);
    program = std::make_shared<const Program>(*model, stored.tensors);
    graph.model = stored.key.address();
    Planner(*this).plan();
}

void Plan::refuse(Step& step, const std::string& cause) {
    step.problem = cause;
    if (step.drawnAs == graph::none) {
        graph.problems.push_back(phrase("node {} ({}): {}", quote(step.node().name), printable(step.node().op), cause));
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
