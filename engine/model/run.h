#pragma once

#include "engine/model/inputs.h"
#include "engine/ops/kernel_timing.h"

namespace loupe::model {

/// Every value that a model computes. Its ops run on the thread's dispatcher.
class Run {
public:
    /// Runs each node whose inputs could be made, and notes in the plan's graph what came of it, or why nothing did.
    /// `afterStep` hears of each node that ran.
    Run(Plan& plan, const std::map<std::string, Tensor>& inputs,
        const std::function<void(const onnx::Node&)>& afterStep = {});

    /// Null unless it was made.
    const Tensor* find(const std::string& name) const;

    /// The inputs and what the nodes made, in the graph's order, with the graph.
    Collection asCollection(std::shared_ptr<const Collection> modelFile) const;

private:
    /// False if it is not there because of a node that did not run.
    bool provide(const std::string& name);
    void keep(const std::string& name, Tensor tensor);
    void run(const Plan::Step& step);

    Plan* m_plan;
    std::vector<std::optional<Tensor>> m_values; ///< By their numbers in the graph.
    std::unordered_map<std::uint64_t, std::int64_t> m_storages;
    std::vector<std::pair<int, ops::KernelTiming>> m_timings; ///< By node.
    std::int64_t m_bytes = 0;
};

/// A model's graph before it runs, with the shapes that inputs of the usual lengths give. It reads no large weight.
graph::Graph outlineOf(const Collection& file, const Job& job);

/// The graph of a run, with the spread of every value, the weights too.
graph::Graph measuredGraphOf(const Collection& run, const Job& job);

/// A node that used a device gets the time that it took there, in place of the time to queue it.
void describe(graph::Node& node, const ops::KernelTiming& timing);

/// "[1, 16]". Empty unless it has only a few elements, on one axis at most.
std::string literalOf(const Tensor& tensor);

graph::Spread spreadOf(const Tensor& tensor, const Job& job);

} // namespace loupe::model
