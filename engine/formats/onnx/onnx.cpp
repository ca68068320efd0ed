#include "engine/formats/onnx/entry_reader.h"
#include "engine/formats/onnx/model.h"
#include "engine/formats/sparse.h"
#include "engine/platform/limits.h"
#include "engine/platform/scoped_value.h"
#include "engine/platform/text.h"

// The numbers of the fields are those of onnx.proto.
namespace loupe::onnx {
namespace {

std::vector<std::string> axesIn(Message shape) {
    std::vector<std::string> axes;
    while (shape.next()) {
        limits::requireRank(std::ssize(axes) + 1);
        std::string& axis = axes.emplace_back();
        for (Message dimension = shape.message(); dimension.next();) {
            if (dimension.number() == 1 && dimension.integer() >= 0)
                axis = std::to_string(dimension.integer());
            else if (dimension.number() == 2)
                axis = dimension.text();
        }
    }
    return axes;
}

Declaration declarationIn(Message info) {
    Declaration declaration;
    const auto readTensorType = [&](Message tensor) {
        while (tensor.next()) {
            if (tensor.number() == 1)
                declaration.type = tensor.integer();
            else if (tensor.number() == 2)
                declaration.axes = axesIn(tensor.message());
        }
    };
    while (info.next()) {
        if (info.number() == 1)
            declaration.name = info.text();
        else if (info.number() == 2)
            for (Message type = info.message(); type.next();)
                if (type.number() == 1)
                    readTensorType(type.message());
    }
    return declaration;
}

/// Its indices are a row of coordinates for each value, or else its position in row-major order.
TensorEntry denseEntry(const SparseTensor& sparse, std::string name) {
    return TensorEntry::guarded(std::move(name), [&](TensorEntry& entry) {
        entry = {
            .dtype = sparse.values.dtype, .shape = sparse.shape, .bytes = sparse.values.bytes + sparse.indices.bytes};
        const std::optional<Tensor>& values = sparse.values.values;
        const std::optional<Tensor>& indices = sparse.indices.values;
        if (!values || !indices || values->type().typeClass() == TypeClass::Text)
            fail("its values or its indices cannot be read as numbers");
        const bool byPosition = indices->rank() == 1;
        const Layout byAxis =
            byPosition ? indices->layout().expanded({1, indices->count()}) : indices->layout().permuted({1, 0});
        const SparseParts parts{SparseParts::Kind::Coordinates, false,
                                byPosition ? Shape{elementCount(sparse.shape)} : sparse.shape, *values,
                                indices->viewAs(byAxis)};
        const Tensor dense = densified(parts);
        entry.values = dense.viewAs(Layout::rowMajor(sparse.shape, dense.type().size()));
        entry.parts = parts.named();
    });
}

class ModelReader {
public:
    explicit ModelReader(const Input& input)
        : m_input(&input), m_cursor(input.source(), input.job()), m_tensors(input, m_file) {}

    Collection read() try {
        const auto model = std::make_shared<Model>();
        bool hasGraph = false;
        for (Message message(m_cursor, {0, m_input->source()->size()}); message.next();) {
            switch (message.number()) {
            case 1: m_file.addMetadata(translated("IR version"), std::to_string(message.integer())); break;
            case 2: m_file.addMetadata(translated("producer"), message.text()); break;
            case 3: m_file.addMetadata(translated("producer version"), message.text()); break;
            case 6: m_file.addMetadata(translated("description"), message.text()); break;
            case 7:
                readGraph(message.message(), *model, 0);
                hasGraph = true;
                break;
            case 8: {
                const auto [domain, version] = readOpset(message.message(), *model);
                m_file.addMetadata(domain.empty() ? "opset" : phrase("opset of {}", domain), std::to_string(version));
                m_hasOpset = true;
                break;
            }
            case 14:
                std::apply([&](const auto&... parts) { m_file.addMetadata(parts...); }, entryOf(message.message()));
                break;
            case 25: readFunction(message.message(), *model); break;
            default: break;
            }
        }
        if (!hasGraph || !m_hasOpset)
            fail("it is cut short, or no ONNX model: it has no {}", hasGraph ? "opset" : translated("graph"));
        m_file.model = model;
        m_file.places = placesOf(*model);
        return std::move(m_file);
    } catch (const Error& error) {
        throw Error(error.kind(), m_lastRead.empty()
                                      ? error.what()
                                      : phrase("{}; the last that could be read is {}", error.what(), m_lastRead));
    }

private:
    static std::pair<std::string, std::int64_t> readOpset(Message opset, Model& model) {
        std::string domain;
        std::int64_t version = 0;
        while (opset.next()) {
            if (opset.number() == 1)
                domain = opset.text();
            else if (opset.number() == 2)
                version = opset.integer();
        }
        if (domain.empty() || domain == "ai.onnx")
            model.opset = version;
        return {domain, version};
    }

    void readFunction(Message message, Model& model) {
        const auto function = std::make_shared<Model>();
        std::array<std::string, 3> key;
        const ScopedValue unlisted(m_listsConstants, false); // Their names are only the function's own.
        while (message.next()) {
            limits::requireTensorCount(++m_nodes);
            switch (message.number()) {
            case 1: key[1] = message.text(); break;
            case 4: function->inputs.push_back({message.text()}); break;
            case 5: function->outputs.push_back({message.text()}); break;
            case 7: function->nodes.push_back(readNode(message.message(), 0)); break;
            case 9: readOpset(message.message(), *function); break;
            case 10: key[0] = message.text(); break;
            case 11: function->defaults.push_back(readAttribute(message.message(), 0)); break;
            case 13: key[2] = message.text(); break;
            default: break;
            }
        }
        model.functions[key] = function;
    }

    void readGraph(Message graph, Model& model, int depth) {
        limits::requireNesting(depth);
        while (graph.next()) {
            switch (graph.number()) {
            case 1:
                limits::requireTensorCount(++m_nodes);
                model.nodes.push_back(readNode(graph.message(), depth));
                break;
            case 5: {
                TensorEntry entry = m_tensors.read(graph.message());
                graph.bytes();
                m_lastRead = phrase("the tensor {}", quote(entry.name));
                model.initializers[entry.name] = m_file.tensors.size();
                m_file.add(std::move(entry));
                break;
            }
            case 11: model.inputs.push_back(declarationIn(graph.message())); break;
            case 12: model.outputs.push_back(declarationIn(graph.message())); break;
            case 13: model.others.push_back(declarationIn(graph.message())); break;
            case 15: {
                const auto sparse = readSparse(graph.message());
                model.initializers[sparse->values.name] = m_file.tensors.size();
                m_file.add(denseEntry(*sparse, sparse->values.name));
                break;
            }
            default: break;
            }
            limits::requireTensorCount(std::ssize(model.inputs) + std::ssize(model.outputs) + std::ssize(model.others));
        }
    }

    Node readNode(Message message, int depth) {
        Node node;
        while (message.next()) {
            switch (message.number()) {
            case 1: node.inputs.push_back(message.text()); break;
            case 2: node.outputs.push_back(message.text()); break;
            case 3: node.name = message.text(); break;
            case 4: node.op = message.text(); break;
            case 5: node.attributes.push_back(readAttribute(message.message(), depth)); break;
            case 7: node.domain = message.text(); break;
            case 8: node.overload = message.text(); break;
            case 9:
                if (auto [key, value] = entryOf(message.message()); key == "pkg.torch.onnx.name_scopes")
                    node.nameScopes = std::move(value);
                break;
            default: break;
            }
            limits::requireTensorCount(std::ssize(node.inputs) + std::ssize(node.outputs) +
                                       std::ssize(node.attributes));
        }
        for (const std::string& output : node.outputs)
            if (node.name.empty())
                node.name = output;
        if (!node.op.empty())
            m_lastRead = phrase("the node {}", quote(node.name));
        for (const auto& [name, attribute] :
             std::span(node.attributes).first(m_listsConstants ? node.attributes.size() : 0)) {
            const auto* tensor = std::get_if<std::shared_ptr<const TensorEntry>>(&attribute);
            if (node.op == "Constant" && name == "value" && tensor && !node.outputs.empty()) {
                TensorEntry entry = **tensor;
                entry.name = node.outputs.front();
                m_file.add(std::move(entry));
            }
            const auto* sparse = std::get_if<std::shared_ptr<const SparseTensor>>(&attribute);
            if (node.op == "Constant" && sparse && !node.outputs.empty())
                m_file.add(denseEntry(**sparse, node.outputs.front()));
        }
        return node;
    }

    std::shared_ptr<const SparseTensor> readSparse(Message message) {
        const auto sparse = std::make_shared<SparseTensor>();
        while (message.next()) {
            if (message.number() <= 2)
                (message.number() == 1 ? sparse->values : sparse->indices) = m_tensors.read(message.message());
            else if (message.number() == 3)
                message.appendTo(sparse->shape);
        }
        elementCount(sparse->shape);
        return sparse;
    }

    std::pair<std::string, Attribute> readAttribute(Message message, int depth) {
        std::string name;
        std::string reference;
        std::optional<Attribute> value;
        std::int64_t type = 0;
        const auto list = [&]<typename List>(List empty) -> List& {
            if (!value || !std::holds_alternative<List>(*value))
                value = std::move(empty);
            return std::get<List>(*value);
        };
        while (message.next()) {
            switch (message.number()) {
            case 1: name = message.text(); break;
            case 2: value = static_cast<double>(message.real()); break;
            case 3: value = message.integer(); break;
            case 4: value = message.text(); break;
            case 5: value = std::make_shared<const TensorEntry>(m_tensors.read(message.message())); break;
            case 6:
            case 11: {
                const auto inner = std::make_shared<Model>();
                readGraph(message.message(), *inner, depth + 1);
                value = Subgraph(inner);
                break;
            }
            case 7: message.appendTo(list(std::vector<double>())); break;
            case 8: message.appendTo(list(Integers())); break;
            case 9: list(std::vector<std::string>()).push_back(message.text()); break;
            case 20: type = message.integer(); break;
            case 21: reference = message.text(); break;
            case 22: value = readSparse(message.message()); break;
            default: break;
            }
        }
        if (!reference.empty())
            return {name, Reference{reference}};
        // A writer may leave out a zero, an empty text or an empty list.
        const std::map<std::int64_t, Attribute> blanks = {
            {1, 0.0}, {2, std::int64_t{0}}, {6, std::vector<double>()}, {7, Integers()}};
        return {name, value ? *value : blanks.contains(type) ? blanks.at(type) : std::string()};
    }

    const Input* m_input;
    ByteCursor m_cursor;
    Collection m_file;
    EntryReader m_tensors;
    std::string m_lastRead;
    std::int64_t m_nodes = 0;
    bool m_hasOpset = false;
    bool m_listsConstants = true;
};

/// There is no signature, but every writer starts with the IR version, and goes on with another field of the model.
bool recognises(const Input& input) {
    const std::string_view head = input.head();
    return head.size() >= 3 && head[0] == 0x08 && head[1] > 0 && head[1] < 32 &&
           std::string_view("\x12\x1a\x22\x28\x32\x3a\x42\x72").find(head[2]) != std::string_view::npos;
}

/// As the test data beside a model are: its lengths, its type, and then its name or its values.
bool isLoneTensor(const Input& input) {
    std::string_view head = input.head();
    const auto endsVarint = [](char byte) { return (byte & 0x80) == 0; };
    while (head.starts_with('\x08'))
        head.remove_prefix(std::min<std::size_t>(
            std::find_if(head.begin() + 1, head.end(), endsVarint) - head.begin() + 1, head.size()));
    return head.size() > 3 && head[0] == 0x10 && !typeName(head[1]).empty() &&
           std::string_view("\x22\x2a\x32\x3a\x42\x4a\x52\x5a").find(head[2]) != std::string_view::npos;
}

Collection readLoneTensor(const Input& input) {
    Collection file;
    ByteCursor cursor(input.source(), input.job());
    TensorEntry entry = EntryReader(input, file).read(Message(cursor, {0, input.source()->size()}));
    entry.name = entry.name.empty() ? input.stem() : entry.name;
    file.add(std::move(entry));
    return file;
}

} // namespace
} // namespace loupe::onnx

namespace loupe {

Format onnxTensorFormat() {
    return {.id = "onnx", .extensions = {}, .recognises = onnx::isLoneTensor, .readIndex = onnx::readLoneTensor};
}

Format onnxFormat() {
    return {.id = "onnx", .extensions = {"onnx"}, .recognises = onnx::recognises, .readIndex = [](const Input& input) {
                return onnx::ModelReader(input).read();
            }};
}

} // namespace loupe
