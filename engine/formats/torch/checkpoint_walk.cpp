#include "engine/formats/torch/checkpoint_walk.h"

#include "engine/formats/numpy/pickled_array.h"
#include "engine/formats/torch/pickled_checkpoint.h"
#include "engine/formats/torch/tensor_builder.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <unordered_map>
#include <unordered_set>

namespace loupe {
namespace {

using namespace python;

const void* containerOf(const Value& value) {
    if (const Sequence* sequence = as<Sequence>(value))
        return sequence;
    return as<Object>(value);
}

/// Whether an object reads well in one piece, as `torch.device('cpu')` does.
bool isBareCall(const Object& object) {
    return object.items.empty() && object.entries.empty() && isNone(object.state);
}

/// A tensor that the walk reached.
struct Found {
    std::string name;
    Value value;
    bool isMask = false; ///< Of a masked array, which is two tensors.
};

/// Finds the tensors, and records the other values on the way.
class Walk {
public:
    Walk(Collection& file, const Checkpoint& checkpoint, const Job& job)
        : m_file(&file), m_job(&job), m_rootName(checkpoint.rootName), m_path(checkpoint.prefix),
          m_keys(m_path.empty() ? 0 : 1), m_stepsLeft(4 * checkpoint.pickleBytes + 4 * limits::tensors),
          m_suspectsBytes(checkpoint.suspectsBytes) {}

    std::vector<Found> run(const Value& root) {
        visit(root);
        return std::move(m_found);
    }

private:
    const std::string& name() const { return m_keys == 0 ? m_rootName : m_path; }

    void visit(const Value& value) {
        if (--m_stepsLeft < 0)
            failLimit("its containers refer to one another along too many paths to list");
        m_job->throwIfCancelled();
        if (standsForTensor(value))
            addTensor(value);
        else if (!containerOf(value) || isPickledScalar(value))
            return addValue(value);

        const void* container = containerOf(value);
        if (!container || m_barren.contains(container))
            return;
        if (std::ranges::find(m_ancestors, container) != m_ancestors.end()) {
            ++m_cyclesCut;
            return;
        }
        const std::pair before(m_found.size(), m_cyclesCut);
        m_ancestors.push_back(container);
        limits::requireNesting(std::ssize(m_ancestors));
        visitContents(value);
        m_ancestors.pop_back();
        if (before == std::pair(m_found.size(), m_cyclesCut) && !readsAsOneValue(value))
            m_barren.insert(container);
    }

    void visitContents(const Value& value) {
        if (standsForTensor(value))
            return visitState(attributesOf(value));
        if (readsAsOneValue(value))
            return addValue(value);
        const Object* object = as<Object>(value);
        if (!object)
            return visitItems(itemsOf(value));

        const std::string_view type = nameOf(value);
        const auto arguments = itemsOf(object->arguments);
        if (type == "collections.OrderedDict" && arguments.size() == 1) { // Python 2 passed a list of pairs.
            for (const Value& pair : itemsOf(arguments[0]))
                visitEntry(requireItem(pair, 0, "key"), requireItem(pair, 1, "value"));
        } else if (wrapsFirstArgument(type) && !arguments.empty()) {
            visit(arguments[0]);
        } else if (type.ends_with("._reconstructor") && arguments.size() == 3) { // copyreg: class, base, contents
            visitState(arguments[2]);
        } else if (type != "collections.defaultdict") {
            visitItems(arguments);
        }
        visitItems(object->items);
        for (const auto& [key, item] : object->entries)
            visitEntry(key, item);
        visitState(object->state);
    }

    static bool wrapsFirstArgument(std::string_view type) {
        return type.starts_with("torch.jit._pickle.") || type == "collections.deque" || type == "collections.Counter" ||
               type == "builtins.set" || type == "__builtin__.set";
    }

    /// A list of numbers, or a call on such, is one value and not a value for each item.
    bool readsAsOneValue(const Value& value, int depth = 0) {
        if (!containerOf(value))
            return !as<Persistent>(value);
        const Object* object = as<Object>(value);
        if (depth > 2 || standsForTensor(value) || isPickledScalar(value) || (object && !isBareCall(*object)))
            return false;
        return std::ranges::all_of(itemsOf(object ? object->arguments : value), [&](const Value& item) {
            return --m_stepsLeft > 0 && readsAsOneValue(item, depth + 1);
        });
    }

    void visitItems(std::span<const Value> items) {
        for (std::size_t position = 0; position < items.size(); ++position)
            visitChild(std::to_string(position), items[position]);
    }

    void visitEntry(const Value& key, const Value& value) {
        const Text* text = as<Text>(key);
        if (text)
            limits::requireNameBytes(text->size());
        visitChild(text ? text->start : spell(key), value);
    }

    void visitChild(std::string_view key, const Value& value) {
        const std::size_t length = m_path.size();
        m_path.append(m_keys++ > 0 ? "." : "").append(key);
        limits::requireNameBytes(std::ssize(m_path));
        m_stepsLeft -= std::ssize(key) / 64;
        visit(value);
        m_path.resize(length);
        --m_keys;
    }

    /// An object's state is its attributes, a pair of attributes and slots, or whatever __getstate__ returned.
    void visitState(const Value& state) {
        const auto parts = itemsOf(state);
        const auto isDict = [](const Value& value) { return as<Object>(value) && isNone(as<Object>(value)->callable); };
        if (parts.size() == 2 && (isNone(parts[0]) || isDict(parts[0])) && isDict(parts[1])) {
            visitState(parts[0]);
            visitState(parts[1]);
        } else if (isDict(state)) {
            visitAttributes(state);
        } else if (!isNone(state)) {
            visit(state);
        }
    }

    void visitAttributes(const Value& attributes) {
        const bool isModule = !isNone(entryOf(attributes, "_modules")) || !isNone(entryOf(attributes, "training"));
        for (const auto& [key, value] : as<Object>(attributes)->entries) {
            const std::string_view attribute = textOf(key);
            if (isModule && (attribute == "_parameters" || attribute == "_buffers" || attribute == "_modules")) {
                visit(value); // They add no level, so that names match state_dict().
                continue;
            }
            // Hooks and version numbers would bury the values that people saved.
            const int bookkeeping = attribute == "_metadata" || (isModule && attribute.starts_with('_')) ? 1 : 0;
            m_quiet += bookkeeping;
            visitEntry(key, value);
            m_quiet -= bookkeeping;
        }
    }

    void addTensor(const Value& value) {
        m_found.push_back({name(), value});
        if (isMaskedArray(value))
            m_found.push_back({name() + ".mask", value, true});
        m_file->isNested = m_file->isNested || m_keys > 1;
        m_nameBytes += name().size();
        limits::requireTensorCount(std::ssize(m_found));
        limits::requireHeaderBytes(m_nameBytes);
    }

    /// Of a value that reads as one, and so is only a few levels deep.
    static std::int64_t longBytesIn(const Value& value, int depth = 0) {
        if (const Text* text = as<Text>(value))
            return text->whole && (depth > 0 || text->kind == Text::Kind::Bytes) ? text->size() : 0;
        const Object* call = as<Object>(value);
        const auto arguments = call && depth < 3 ? itemsOf(call->arguments) : std::span<const Value>();
        return arguments.empty() ? 0 : longBytesIn(arguments.front(), depth + 1);
    }

    void addValue(const Value& value) {
        if (const std::int64_t bytes = m_suspectsBytes ? longBytesIn(value) : 0; bytes > 0) {
            m_file->caveats.push_back(
                {phrase("{} holds {} in a format of its own, which were not read", quote(name()), byteSize(bytes)),
                 true});
            m_suspectsBytes = m_file->caveats.size() < 100;
        }
        if (m_quiet == 0)
            m_file->addOtherValue(name(), m_file->hasRoomForProperties() ? textFor(value) : "");
    }

    std::string textFor(const Value& value) const {
        if (const Text* text = as<Text>(value); text && text->kind == Text::Kind::String)
            return text->whole ? text->start + "…" : text->start;
        if (const Object* scalar = as<Object>(value); scalar && isPickledScalar(value)) {
            std::string number = translated("<NumPy scalar>");
            TensorEntry::guarded({}, [&](TensorEntry& entry) {
                describePickledArray(entry, *scalar);
                if (const auto& tensor = entry.values)
                    number = exactText(TensorReader(*tensor, *m_job).elements(tensor->layout()).at(0));
            });
            return number;
        }
        const std::size_t items = itemsOf(value).size();
        const std::string spelt = spell(value);
        return spelt.ends_with("…") && items > 1 ? phrase("{} items: {}", items, spelt) : spelt;
    }

    Collection* m_file;
    const Job* m_job;
    std::string m_rootName;
    std::string m_path;
    int m_keys;
    int m_quiet = 0;
    std::int64_t m_stepsLeft;
    bool m_suspectsBytes;
    std::int64_t m_cyclesCut = 0;
    std::uint64_t m_nameBytes = 0;
    std::vector<const void*> m_ancestors;
    std::unordered_set<const void*> m_barren; ///< Containers without tensors, which are listed only once.
    std::vector<Found> m_found;
};

std::shared_ptr<const PickledCheckpoint> keptStructure(const Checkpoint& checkpoint, const std::vector<Found>& found) {
    const auto kept = std::make_shared<PickledCheckpoint>();
    kept->root = checkpoint.root;
    kept->pickleBytes = checkpoint.pickleBytes;
    kept->isWhole = checkpoint.isWhole;
    std::ranges::transform(found, std::back_inserter(kept->tensors), &Found::value);
    for (Persistent& reference : checkpoint.heap->persistents())
        TensorEntry::guarded({},
                             [&](TensorEntry&) { kept->storages.emplace(&reference, checkpoint.resolve(reference)); });
    kept->heap = std::move(*checkpoint.heap);
    return kept;
}

} // namespace

void addCheckpoint(Collection& file, const Checkpoint& checkpoint, const Input& input) {
    std::vector<Found> tensors = Walk(file, checkpoint, input.job()).run(checkpoint.root);
    file.isNested = file.isNested || as<Sequence>(checkpoint.root);
    // What is reached by two paths is described once, so that both names have one storage.
    std::unordered_map<Value, std::size_t> described;
    std::unordered_map<Value, std::vector<TensorEntry>> structured;
    for (Found& found : tensors) {
        input.job().throwIfCancelled();
        if (input.mode() != OpenMode::Structure && isPickledArray(found.value) && !isMaskedArray(found.value)) {
            const auto [fields, isNew] = structured.try_emplace(found.value);
            if (auto& made = fields->second; isNew) // Describing it as a whole meets the same fault.
                TensorEntry::guarded({}, [&](TensorEntry&) { made = fieldsOfPickledArray(*as<Object>(found.value)); });
            for (TensorEntry field : fields->second) {
                field.name.insert(0, found.name);
                file.add(std::move(field));
            }
            if (!fields->second.empty())
                continue;
        }
        const std::size_t first = described.try_emplace(found.value, file.tensors.size()).first->second;
        file.add(TensorEntry::guarded(std::move(found.name), [&](TensorEntry& entry) {
            if (found.isMask)
                describePickledMask(entry, *as<Object>(found.value));
            else if (first == file.tensors.size())
                describeTensor(entry, found.value, checkpoint.resolve);
            else
                entry = file.tensors[first];
        }));
    }
    if (const auto count = std::ranges::count_if(tensors, isDistributed, &Found::value); count > 0)
        file.caveats.push_back(
            {phrase("of its DTensors ({}), it has only the parts that one rank held", grouped(count))});
    if (input.mode() == OpenMode::Structure && !file.structure)
        file.structure = keptStructure(checkpoint, tensors);
}

} // namespace loupe
