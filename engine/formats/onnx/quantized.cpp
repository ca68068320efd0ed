#include "engine/formats/onnx/quantized.h"

#include "engine/formats/onnx/model.h"
#include "engine/formats/quantized/encoding.h"
#include "engine/platform/checked.h"

#include <map>

namespace loupe::onnx {
namespace {

using quantized::Codes;
using quantized::Encoding;

std::int64_t integerAttribute(const Node& node, std::string_view name, std::int64_t otherwise) {
    for (const auto& [own, value] : node.attributes)
        if (own == name && std::holds_alternative<std::int64_t>(value))
            return std::get<std::int64_t>(value);
    return otherwise;
}

std::string_view inputOf(const Node& node, std::size_t number) {
    return number < node.inputs.size() ? node.inputs[number] : std::string_view();
}

/// With one scale, one for each position along `axis`, or one for each block of positions.
TensorEntry affineEntry(const TensorEntry& stored, const Tensor& codes, Tensor scales, std::optional<Tensor> zeros,
                        std::int64_t axis, std::int64_t blockLength) {
    const Shape& shape = codes.shape();
    Encoding encoding{.rows = 1, .columns = codes.count(), .codes = Codes{codes}, .groupColumns = codes.count()};
    if (scales.count() > 1) {
        axis += axis < 0 ? codes.rank() : 0;
        if (axis < 0 || axis >= codes.rank() || (blockLength == 0 && scales.shape() != Shape{shape[axis]}))
            fail("its scales do not fit its axis");
        const std::int64_t outer = elementCount({shape.begin(), shape.begin() + axis});
        const std::int64_t inner = elementCount({shape.begin() + axis + 1, shape.end()});
        encoding.rows = inner == 1 ? outer : outer * shape[axis];
        encoding.columns = inner == 1 ? shape[axis] : inner;
        if (blockLength > 0 && inner > 1 && outer > 1 && shape[axis] % blockLength != 0)
            fail("its blocks do not end where its axis does");
        encoding.groupRows = blockLength > 0 ? (inner == 1 ? 1 : blockLength) : (inner == 1 ? outer : 1);
        encoding.groupColumns = blockLength > 0 ? (inner == 1 ? blockLength : 1) : inner;
        if (blockLength == 0 && inner > 1 && outer > 1) {
            const auto repeated = [&](const Tensor& each) {
                return each.viewAs(Layout{{outer}, {0}}.nested(each.layout()));
            };
            scales = repeated(scales);
            zeros = zeros ? std::optional(repeated(*zeros)) : std::nullopt;
        }
    }
    encoding.scales = scales;
    encoding.zeroPoints = zeros;
    const std::string_view type = std::string_view(stored.dtype).substr(stored.dtype.starts_with('u') ? 1 : 0);
    return quantized::entryOf(encoding, shape, {"ONNX", fmt::format("q{}", type)});
}

class InitializerDecoder {
public:
    explicit InitializerDecoder(const Collection& model) : m_model(&model) {
        for (std::size_t number = 0; const TensorEntry& entry : model.tensors)
            m_numbers.emplace(entry.name, number++);
        note(*model.model);
        for (const Node* node : m_nodes)
            visit(*node);
    }

    std::map<std::size_t, TensorEntry> decoded;

private:
    void note(const Model& graph) {
        for (const Node& node : graph.nodes) {
            m_nodes.push_back(&node);
            for (const std::string& output : node.outputs)
                m_producers.emplace(output, &node);
            for (const std::string& input : node.inputs)
                m_consumers.emplace(input, &node);
            for (const auto& [name, attribute] : node.attributes)
                if (const auto* inner = std::get_if<Subgraph>(&attribute))
                    note(**inner);
        }
    }

    bool isConstant(std::string_view name) const { return !name.empty() && m_numbers.contains(name); }

    Tensor constant(std::string_view name) const {
        const std::optional<Tensor> values =
            isConstant(name) ? m_model->tensors[m_numbers.at(name)].values : std::nullopt;
        if (!values)
            fail("its scale or its zero point is no constant that can be read");
        return *values;
    }

    std::optional<Tensor> constantIfNamed(std::string_view name) const {
        return name.empty() ? std::nullopt : std::optional(constant(name));
    }

    static const Node* ifOp(const auto& nodes, std::string_view value, std::string_view op) {
        const auto found = nodes.find(value);
        return found != nodes.end() && found->second->op == op ? found->second : nullptr;
    }

    void replace(std::string_view name, const std::function<TensorEntry(const TensorEntry&, const Tensor&)>& decode) {
        if (!isConstant(name))
            return;
        const TensorEntry& stored = m_model->tensors[m_numbers.at(name)];
        if (!stored.values || stored.values->count() == 0 || stored.values->type().typeClass() > TypeClass::Float)
            return;
        TensorEntry entry =
            TensorEntry::guarded(stored.name, [&](TensorEntry& own) { own = decode(stored, *stored.values); });
        if (!entry.values)
            entry.unsupported = phrase("it is quantized, but {}; --stored shows its codes", entry.unsupported);
        entry.bytes = stored.bytes;
        entry.origin = stored.origin;
        decoded.try_emplace(m_numbers.at(name), std::move(entry));
    }

    void replaceAffine(std::string_view name, std::string_view scale, std::string_view zero, std::int64_t axis,
                       std::int64_t blockLength = 0) {
        replace(name, [&](const TensorEntry& stored, const Tensor& codes) {
            return affineEntry(stored, codes, constant(scale), constantIfNamed(zero), axis,
                               checkedMagnitude(blockLength));
        });
    }

    /// Its result is cast, and multiplied by the product of the two scales. Empty if that is not so.
    std::string_view scaleAfter(const Node& node) const {
        const Node* cast = node.outputs.empty() ? nullptr : ifOp(m_consumers, node.outputs[0], "Cast");
        const Node* scaling = cast && !cast->outputs.empty() ? ifOp(m_consumers, cast->outputs[0], "Mul") : nullptr;
        for (std::size_t side = 0; scaling && side < 2; ++side)
            if (const Node* product = ifOp(m_producers, inputOf(*scaling, side), "Mul");
                product && isConstant(inputOf(*product, 0)) != isConstant(inputOf(*product, 1)))
                return inputOf(*product, isConstant(inputOf(*product, 0)) ? 0 : 1);
        return {};
    }

    TensorEntry packedEntry(const Node& node, const Tensor& bytes) const {
        const auto size = [&](const char* name, std::int64_t otherwise) {
            return checkedMagnitude(integerAttribute(node, name, otherwise));
        };
        const std::int64_t outputs = size("N", 0);
        const std::int64_t inputs = size("K", 0);
        const std::int64_t blockLength = size("block_size", 0);
        const std::int64_t bits = size("bits", 4);
        if (outputs <= 0 || inputs <= 0 || blockLength <= 0 || bits < 1 || bits > 8)
            fail("its node does not give its shape, its blocks and its bits");
        const auto width = static_cast<int>(bits);
        const Shape groups = {outputs, divideRoundingUp(inputs, blockLength)};
        Encoding encoding{.rows = outputs,
                          .columns = inputs,
                          .codes = Codes{bytes, Codes::Packing::AlongRows, width},
                          .scales = constant(inputOf(node, 2)),
                          .zeroPoints = constantIfNamed(inputOf(node, 3)),
                          .groupColumns = blockLength,
                          .groupOfColumn = constantIfNamed(inputOf(node, 4))};
        if (!encoding.zeroPoints)
            encoding.zero = static_cast<float>(1 << (bits - 1));
        else if (encoding.zeroPoints->scalar() == Scalar::UInt8)
            encoding.zeroPoints =
                quantized::unpacked({*encoding.zeroPoints, Codes::Packing::AlongRows, width}, groups[0], groups[1]);
        return quantized::entryOf(encoding, {outputs, inputs}, {"MatMulNBits", fmt::format("qint{}", bits), true});
    }

    void visit(const Node& node) {
        const auto input = [&](std::size_t number) { return inputOf(node, number); };
        if (node.op == "DequantizeLinear") {
            replaceAffine(input(0), input(1), input(2), integerAttribute(node, "axis", 1),
                          integerAttribute(node, "block_size", 0));
            // The rows of an embedding are picked first.
            if (const Node* picking = ifOp(m_producers, input(0), "Gather");
                picking && isConstant(input(1)) &&
                m_model->tensors[m_numbers.at(input(1))].shape.value_or(Shape{2}).empty())
                replaceAffine(inputOf(*picking, 0), input(1), input(2), 0);
        } else if (node.op == "MatMulInteger" || node.op == "ConvInteger") {
            if (const std::string_view scale = scaleAfter(node); !scale.empty())
                replaceAffine(input(1), scale, input(3), node.op == "ConvInteger" ? 0 : -1);
        } else if (node.op == "QLinearConv" || node.op == "QLinearMatMul") {
            replaceAffine(input(3), input(4), input(5), node.op == "QLinearConv" ? 0 : -1);
        } else if (node.op == "MatMulNBits") {
            replace(input(1), [&](const TensorEntry&, const Tensor& bytes) { return packedEntry(node, bytes); });
        }
    }

    const Collection* m_model;
    std::unordered_map<std::string_view, std::size_t> m_numbers;
    std::vector<const Node*> m_nodes;
    std::unordered_map<std::string_view, const Node*> m_producers;
    std::unordered_map<std::string_view, const Node*> m_consumers; ///< The first of each value.
};

} // namespace

void decodeInitializers(Collection& model) {
    std::map<std::size_t, TensorEntry> decoded = InitializerDecoder(model).decoded;
    if (decoded.empty())
        return;
    model.parent = std::make_shared<const Collection>(model);
    for (auto& [number, entry] : decoded)
        model.tensors[number] = std::move(entry);
    model.hasWeightsDecoded = true;
}

} // namespace loupe::onnx
