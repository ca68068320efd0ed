#pragma once

#include "engine/collection/collection.h"

#include <unordered_map>
#include <variant>

/// The graph of an ONNX file, as the file has it. Nothing here has been checked to make sense.
namespace loupe::onnx {

struct Model;

/// A branch or the body of a loop. Its tensors are listed with the file's.
using Subgraph = std::shared_ptr<const Model>;

struct SparseTensor {
    TensorEntry values;
    TensorEntry indices;
    Shape shape;
};

using Attribute = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>,
                               std::vector<std::string>, std::shared_ptr<const TensorEntry>,
                               std::shared_ptr<const SparseTensor>, Subgraph>;

struct Node {
    std::string name;
    std::string op;
    std::string domain;
    std::vector<std::string> inputs; ///< An empty name stands for one that is left out.
    std::vector<std::string> outputs;
    std::vector<std::pair<std::string, Attribute>> attributes;
    std::string nameScopes; ///< What PyTorch's newer exporter notes in place of a path: "['', 'layer1', 'conv2d']".
};

/// What is declared of an input, an output or another value.
struct Declaration {
    std::string name;
    std::int64_t type = 0;                        ///< 0 unless it is a tensor.
    std::optional<std::vector<std::string>> axes; ///< Each is a length, the name of a dynamic axis, or empty.
};

struct Model {
    std::int64_t opset = 0;
    std::vector<Node> nodes;
    std::vector<Declaration> inputs;
    std::vector<Declaration> outputs;
    std::vector<Declaration> others;
    std::unordered_map<std::string, std::size_t> initializers; ///< Their numbers among the file's tensors.
};

/// Of the number that ONNX has for an element type. Empty for one that has no Scalar.
std::optional<Scalar> scalarOf(std::int64_t type);
/// Empty for an unknown one.
std::string_view typeName(std::int64_t type);

} // namespace loupe::onnx
