#pragma once

#include "engine/collection/collection.h"

#include <map>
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

/// In a function, it stands for the attribute of that name that the function is called with.
struct Reference {
    std::string name;
};

using Attribute =
    std::variant<std::int64_t, double, std::string, Integers, std::vector<double>, std::vector<std::string>,
                 std::shared_ptr<const TensorEntry>, std::shared_ptr<const SparseTensor>, Subgraph, Reference>;
using Attributes = std::vector<std::pair<std::string, Attribute>>;

struct Node {
    std::string name;
    std::string op;
    std::string domain;
    std::vector<std::string> inputs; ///< An empty name stands for one that is left out.
    std::vector<std::string> outputs;
    Attributes attributes;
    std::string overload;
    std::string nameScopes; ///< What PyTorch's newer exporter notes in place of a path: "['', 'layer1', 'conv2d']".

    /// The modules that it is in: "/encoder/layer.0/Add" gives "encoder" and "layer.0".
    std::vector<std::string> scope() const;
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

    /// By their domains, names and overloads. Their inputs and outputs have only names.
    std::map<std::array<std::string, 3>, Subgraph> functions;
    Attributes defaults; ///< Of a function.
};

/// For the tree: where each tensor belongs among the modules, if its name does not say so as a weight's does.
std::unordered_map<std::string, std::string> placesOf(const Model& model);

/// Of the number that ONNX has for an element type. Empty for one that has no Scalar.
std::optional<Scalar> scalarOf(std::int64_t type);
/// Empty for an unknown one.
std::string_view typeName(std::int64_t type);
/// 0 for an unknown name.
std::int64_t typeNumbered(std::string_view name);

} // namespace loupe::onnx
