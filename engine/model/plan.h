#pragma once

#include "engine/formats/onnx/model.h"
#include "engine/graph/graph.h"

namespace loupe::model {

/// A model's nodes in an order in which they can run, and its graph as it is drawn.
struct Plan {
    struct Step {
        const onnx::Node* node;
        int drawnAs; ///< None for a Constant, which is drawn as a weight.
    };

    /// Throws unless the file is a model. What is wrong with its graph is noted there. The file must outlive the plan.
    explicit Plan(const Collection& modelFile);

    /// Of a subgraph, which is only drawn. The values that it takes from outside are among its inputs.
    Plan(const Plan& outer, const onnx::Model& inner, const std::string& place);

    /// Notes why a node cannot run.
    void refuse(const Step& step, const std::string& cause);

    const Collection* file; ///< As it is stored, since its nodes do their own dequantizing.
    const onnx::Model* model;
    graph::Graph graph;
    std::vector<Step> steps;
    std::unordered_map<std::string_view, int> valueNamed;
};

/// Fills in what is known of a value from its tensor.
void describe(graph::Value& value, const Tensor& tensor);

} // namespace loupe::model
