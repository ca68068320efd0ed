#include "engine/formats/numpy/pickled_array.h"
#include "engine/formats/saved_value.h"
#include "engine/formats/torch/pickled_checkpoint.h"
#include "engine/formats/torch/tensor_builder.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

using namespace python;

class Rebuilder {
public:
    Rebuilder(const Collection& file, const Job& job) : m_job(&job), m_stepsLeft(4 * file.structure->pickleBytes) {
        for (std::size_t number = 0; number < file.tensors.size() && number < file.structure->tensors.size(); ++number)
            m_entries.emplace(file.structure->tensors[number], &file.tensors[number]);
    }

    SavedValue rebuild(const Value& value, int depth) {
        limits::requireNesting(depth);
        if (--m_stepsLeft < 0)
            failLimit("its containers refer to one another along too many paths to load");
        m_job->throwIfCancelled();
        if (standsForTensor(value))
            return tensorOf(value);
        return std::visit([&](const auto& held) { return convert(held, value, depth); }, value);
    }

private:
    SavedValue tensorOf(const Value& value) const {
        const auto found = m_entries.find(value);
        if (found == m_entries.end())
            fail("it has a tensor as a key");
        const TensorEntry& entry = *found->second;
        if (isMaskedArray(value))
            fail("{} is a masked array, which is not rebuilt; loupe.load gives its values and its mask",
                 quote(entry.name));
        if (!entry.values)
            fail("{}: {}", quote(entry.name), entry.unsupported);
        return {*entry.values, entry.requiresGrad};
    }

    template <typename T>
    SavedValue convert(T held, const Value& value, int depth) {
        if constexpr (std::is_same_v<T, Text*>) {
            m_stepsLeft -= held->size() / 64;
            return {validUtf8(held->source()->readText({0, held->size()}, *m_job))};
        } else if constexpr (std::is_same_v<T, Sequence*>) {
            SavedValue::Sequence sequence{.isTuple = held->isTuple};
            for (const Value& item : held->items)
                sequence.items.push_back(rebuild(item, depth + 1));
            return {std::move(sequence)};
        } else if constexpr (std::is_same_v<T, Object*>) {
            return objectOf(*held, value, depth);
        } else if constexpr (std::is_pointer_v<T>) {
            return {spell(value)};
        } else {
            return {held};
        }
    }

    SavedValue objectOf(const Object& object, const Value& value, int depth) {
        const std::string_view type = nameOf(value);
        if (!isNone(object.callable) && type != "collections.OrderedDict" && type != "collections.defaultdict") {
            if (!object.entries.empty() || !object.items.empty() || !isNone(object.state))
                fail("it holds an object of the class {}, which is not rebuilt; loupe.load gives its tensors",
                     quote(type));
            return {spell(value)}; // Such as torch.device('cpu').
        }
        SavedValue::Dict dict;
        const auto add = [&](const Value& key, const Value& item) {
            dict.keys.push_back(rebuild(key, depth + 1));
            dict.values.push_back(rebuild(item, depth + 1));
        };
        if (const auto arguments = itemsOf(object.arguments); !arguments.empty()) // Python 2 passed a list of pairs.
            for (const Value& pair : itemsOf(arguments.front()))
                add(requireItem(pair, 0, "key"), requireItem(pair, 1, "value"));
        for (const auto& [key, item] : object.entries)
            add(key, item);
        return {std::move(dict)};
    }

    std::unordered_map<Value, const TensorEntry*> m_entries;
    const Job* m_job;
    std::int64_t m_stepsLeft;
};

} // namespace

SavedValue structureOf(const Collection& file, const Job& job) {
    return Rebuilder(file, job).rebuild(file.structure->root, 0);
}

} // namespace loupe
