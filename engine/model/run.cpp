#include "engine/model/run.h"

#include "engine/analysis/statistics.h"
#include "engine/model/operation.h"
#include "engine/ops/dispatcher.h"
#include "engine/platform/text.h"

#include <chrono>

namespace loupe::model {
namespace {

/// A small weight is read once, since kernels would read it again for every tile that it is broadcast to.
Tensor loadedIfSmall(const Tensor& tensor) {
    constexpr std::int64_t largest = 64 << 10;
    return tensor.storage()->inMemory() || tensor.storage()->size() > largest
               ? tensor
               : tensor.movedTo(tensor.storage()->loaded(ops::currentJob()));
}

} // namespace

Run::Run(Plan& plan, const std::map<std::string, Tensor>& inputs,
         const std::function<void(const onnx::Node&)>& afterStep)
    : m_plan(&plan), m_values(plan.graph.values.size()) {
    for (const auto& [name, tensor] : inputs)
        keep(name, tensor);
    for (const Plan::Step& step : plan.steps) {
        ops::currentJob().checkpoint();
        if (step.drawnAs != graph::none && !plan.graph.nodes[step.drawnAs].problem.empty())
            continue;
        try {
            run(step);
        } catch (const Error& error) {
            if (TensorEntry::concernsWholeFile(error))
                throw;
            plan.refuse(step, error.what());
        }
        if (afterStep)
            afterStep(*step.node);
    }
    ops::Dispatcher::current().finish();
    const ScopedValue<Traffic*> uncounted(Traffic::counted, nullptr);
    for (std::size_t number = 0; !ops::Dispatcher::current().shapesOnly && number < m_values.size(); ++number)
        if (const std::optional<Tensor>& value = m_values[number])
            plan.graph.values[number].literal = literalOf(*value);
    for (const auto& [node, timing] : m_timings)
        describe(plan.graph.nodes[node], timing);
    plan.graph.hasRun = !ops::Dispatcher::current().shapesOnly;
}

const Tensor* Run::find(const std::string& name) const {
    const auto number = m_plan->valueNamed.find(name);
    if (number == m_plan->valueNamed.end())
        return nullptr;
    const std::optional<Tensor>& value = m_values[number->second];
    return value ? &*value : nullptr;
}

bool Run::provide(const std::string& name) {
    const auto& weights = m_plan->model->initializers;
    if (!find(name) && weights.contains(name))
        keep(name, valuesOf(m_plan->file->tensors[weights.at(name)]));
    return find(name) != nullptr;
}

void Run::keep(const std::string& name, Tensor tensor) {
    const int number = m_plan->valueNamed.at(name);
    graph::Value& value = m_plan->graph.values[number];
    if (value.producer == graph::none)
        tensor = loadedIfSmall(tensor);
    if (value.producer == graph::none) // That of a result waits, since reading it now would stall a device.
        value.literal = literalOf(tensor);
    describe(value, tensor);
    const Storage& storage = *tensor.storage();
    const auto [known, isNew] = m_storages.try_emplace(storage.id(), std::ssize(m_storages));
    value.storage = known->second;
    m_bytes += isNew && storage.inMemory() ? storage.size() : 0;
    if (!ops::Dispatcher::current().shapesOnly)
        requireMemory(m_bytes + m_bytes / 4); // Every value is kept, and the rest of the program needs some too.
    m_values[number] = std::move(tensor);
}

void Run::run(const Plan::Step& step) {
    const onnx::Node& node = *step.node;
    const bool shapesOnly = ops::Dispatcher::current().shapesOnly;
    std::vector<std::optional<Tensor>> inputs;
    for (const std::string& name : node.inputs) {
        if (!name.empty() && !provide(name))
            return;
        inputs.push_back(name.empty() ? std::nullopt : std::optional(*find(name)));
    }
    if (shapesOnly && node.op == "NonZero") // Its shape follows from values.
        return;
    const std::uint64_t firstYoungerStorage = Storage::nextId();
    ops::KernelTiming timing;
    const ScopedValue counting(ops::Dispatcher::current().timing, &timing);
    const auto start = std::chrono::steady_clock::now();
    const Tensors outputs = (*operators().find(node))(Operation(node, m_plan->model->opset, std::move(inputs)));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    for (std::size_t number = 0; number < node.outputs.size(); ++number) {
        if (node.outputs[number].empty())
            continue;
        if (number >= outputs.size())
            fail("it has {} outputs, and its operator makes {}", node.outputs.size(), outputs.size());
        keep(node.outputs[number], outputs[number]);
    }
    if (step.drawnAs == graph::none || outputs.empty())
        return;
    graph::Node& drawn = m_plan->graph.nodes[step.drawnAs];
    const Storage& storage = *outputs.front().storage();
    if (storage.id() < firstYoungerStorage)
        drawn.kind = graph::Node::Kind::View;
    if (!shapesOnly) {
        drawn.seconds = taken.count();
        drawn.backend = drawn.kind == graph::Node::Kind::View ? "" : storage.lastWriter();
        m_timings.emplace_back(step.drawnAs, timing);
    }
}

Collection Run::asCollection(std::shared_ptr<const Collection> modelFile) const {
    Collection file;
    file.key = {CollectionKind::Run, m_plan->graph.model};
    file.format = "run";
    file.parent = std::move(modelFile);
    file.graph = std::make_shared<const graph::Graph>(m_plan->graph);
    for (const graph::Node& node : m_plan->graph.nodes) {
        for (const int output : node.outputs) {
            if (const std::optional<Tensor>& tensor = m_values[output]) {
                TensorEntry entry = TensorEntry::plain(*tensor);
                entry.name = m_plan->graph.values[output].name;
                entry.storage = m_plan->graph.values[output].storage;
                file.add(std::move(entry));
            }
        }
    }
    return file;
}

graph::Graph outlineOf(const Collection& file, const Job& job) {
    ops::Dispatcher dispatcher(job);
    dispatcher.shapesOnly = true;
    Plan plan(file);
    Inputs inputs(plan, {});
    try {
        ops::RandomStream random;
        inputs.drawMissing(random);
    } catch (const Error& error) {
        plan.graph.problems.emplace_back(error.what());
    }
    const Run run(plan, inputs.tensors());
    return std::move(plan.graph);
}

graph::Graph measuredGraphOf(const Collection& run, const Job& job) {
    std::unordered_map<std::string_view, const Tensor*> tensors;
    for (const Collection* file : {&run, run.parent.get()})
        for (const TensorEntry& entry : file->tensors)
            if (entry.values)
                tensors.emplace(entry.name, &*entry.values);
    graph::Graph measured = *run.graph;
    for (graph::Value& value : measured.values)
        if (const auto found = tensors.find(value.name); found != tensors.end())
            value.spread = spreadOf(*found->second, job);
    return measured;
}

void describe(graph::Node& node, const ops::KernelTiming& timing) {
    node.fallback = timing.fallback();
    if (timing.usedDevice())
        node.seconds = timing.seconds();
}

std::string literalOf(const Tensor& tensor) {
    constexpr std::int64_t mostElements = 4;
    if (tensor.rank() > 1 || tensor.count() > mostElements)
        return {};
    const Job job;
    std::string text;
    for (const Element& element : TensorReader(tensor, job).elements(tensor.layout()))
        text += (text.empty() ? "" : ", ") + elided(roundedText(element, tensor.rank() == 0 ? 4 : 3), 40);
    return tensor.rank() == 0 ? text : '[' + text + ']';
}

graph::Spread spreadOf(const Tensor& tensor, const Job& job) {
    const Statistics found = statistics(tensor, ComplexPart::Magnitude, job);
    const bool any = found.finite > 0;
    return {any ? toDouble(found.min) : 0, any ? toDouble(found.max) : 0, found.nan, found.inf, any};
}

} // namespace loupe::model
