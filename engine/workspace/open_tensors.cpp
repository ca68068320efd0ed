#include "engine/workspace/open_tensors.h"

#include "engine/formats/tensor_file.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/script/binding/members.h"
#include "engine/script/binding/suggestion.h"
#include "engine/script/values/dict.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

namespace loupe {

using namespace script;

class OpenTensors::File {
public:
    explicit File(std::shared_ptr<const TensorFile> index) : m_index(std::move(index)) {}

    std::string name() const { return toUtf8(m_index->path.filename()); }

    /// Those whose names start with `prefix`, by name.
    std::span<const TensorEntry* const> under(std::string_view prefix) {
        if (m_sorted.empty()) {
            for (const TensorEntry& entry : m_index->tensors)
                m_sorted.push_back(&entry);
            std::ranges::sort(m_sorted, {}, &TensorEntry::name);
        }
        return std::ranges::equal_range(m_sorted, prefix, {}, [&](const TensorEntry* entry) {
            return std::string_view(entry->name).substr(0, prefix.size());
        });
    }

    Value valueOf(const TensorEntry& entry) {
        if (!entry.values)
            fail("{}: {}", quote(entry.name), entry.unsupported);
        std::shared_ptr<Storage>& own = m_storages[entry.values->storage().get()];
        if (!own)
            own = entry.values->storage()->lazyClone();
        const bool isNumpy = m_index->format == "npy" || m_index->format == "npz" || m_index->format == "image";
        return TensorValue::of(isNumpy ? Library::NumPy : Library::Torch, entry.values->movedTo(own));
    }

private:
    std::shared_ptr<const TensorFile> m_index;
    std::vector<const TensorEntry*> m_sorted;
    std::map<const Storage*, std::shared_ptr<Storage>> m_storages;
};

namespace {

/// The tensors whose names start alike. It reads like a dict of the rest of each name, and like a module.
class Group final : public Object {
public:
    Group(OpenTensors::Files files, std::string prefix) : m_files(std::move(files)), m_prefix(std::move(prefix)) {}

    std::string_view typeName() const override { return "dict"; }

    std::string spelling() const override {
        constexpr std::size_t mostShown = 12;
        const std::vector<std::string> parts = fieldNames();
        std::string text;
        for (const std::string& part : std::span(parts).first(std::min(parts.size(), mostShown)))
            text += (text.empty() ? ": " : ", ") + part;
        return fmt::format("<{} tensors{}{}>", grouped(length().value_or(0)), text,
                           parts.size() > mostShown ? ", …" : "");
    }

    std::optional<std::int64_t> length() const override {
        std::int64_t count = 0;
        for (const auto& file : m_files)
            count += std::ssize(file->under(m_prefix));
        return count;
    }

    void forEach(const Visitor& visit) override {
        for (const std::string_view name : keys())
            if (!visit(name))
                return;
    }

    Value item(const Value& key) override {
        const std::string name = textOf(key);
        if (auto found = member(name))
            return *found;
        const std::vector<std::string_view> known = keys();
        fail("no open file has a tensor {}{}", quote(m_prefix + name), suggestion(name, {known.begin(), known.end()}));
    }

    std::optional<Value> field(std::string_view name) const override {
        if (auto found = member(name))
            return found;
        if (name != "keys" && name != "values" && name != "items" && name != "get")
            fail("no open file has a tensor {}{}", quote(m_prefix + std::string(name)), suggestion(name, fieldNames()));
        const auto dict = make<Dict>();
        for (const std::string_view key : keys())
            dict->setItem(key, member(key).value_or(Value()));
        return attributeOf(dict, name);
    }

    std::vector<std::string> fieldNames() const override {
        std::vector<std::string> parts;
        for (const std::string_view name : keys())
            if (const std::string_view part = name.substr(0, name.find('.')); parts.empty() || parts.back() != part)
                parts.emplace_back(part);
        return parts;
    }

    std::optional<Value> member(std::string_view name) const {
        const std::string whole = m_prefix + std::string(name);
        std::optional<Value> tensor;
        bool isGroup = false;
        for (const auto& file : m_files) {
            isGroup = isGroup || !file->under(whole + '.').empty();
            const auto alike = file->under(whole);
            if (alike.empty() || alike.front()->name != whole)
                continue;
            if (tensor)
                fail("several open files have a tensor {0}; say which, as in files[0][{0}]", quote(whole));
            tensor = file->valueOf(*alike.front());
        }
        return tensor || !isGroup ? tensor : make<Group>(m_files, whole + '.');
    }

private:
    /// Of the tensors that can be decoded.
    std::vector<std::string_view> keys() const {
        std::vector<std::string_view> names;
        for (const auto& file : m_files)
            for (const TensorEntry* entry : file->under(m_prefix))
                if (entry->values)
                    names.push_back(std::string_view(entry->name).substr(m_prefix.size()));
        std::ranges::sort(names, naturalLess);
        return names;
    }

    OpenTensors::Files m_files;
    std::string m_prefix;
};

class FileList final : public Object {
public:
    explicit FileList(OpenTensors::Files files) : m_files(std::move(files)) {}

    std::string_view typeName() const override { return "files"; }
    std::optional<std::int64_t> length() const override { return std::ssize(m_files); }

    std::string spelling() const override {
        Values names;
        for (const auto& file : m_files)
            names.emplace_back(file->name());
        return spellingOf(make<List>(std::move(names)));
    }

    Value item(const Value& key) override {
        if (!stringOf(key))
            return make<Group>(OpenTensors::Files{m_files[positionIn(std::ssize(m_files), key)]}, "");
        OpenTensors::Files named = m_files;
        std::erase_if(named, [&](const auto& file) { return file->name() != *stringOf(key); });
        if (named.size() != 1)
            fail("{} of the open files {} have the name {}; a position picks one too", named.size(), spelling(),
                 quote(*stringOf(key)));
        return make<Group>(std::move(named), "");
    }

private:
    OpenTensors::Files m_files;
};

} // namespace

void OpenTensors::follow(const Snapshot& snapshot) {
    std::erase_if(m_files, [&](const auto& each) { return !snapshot.files.contains(each.first); });
    for (const auto& [id, index] : snapshot.files)
        if (!index->files.empty() && !m_files.contains(id))
            m_files[id] = std::make_shared<File>(index);
}

OpenTensors::Files OpenTensors::all() const {
    Files files;
    for (const auto& each : m_files)
        files.push_back(each.second);
    return files;
}

std::optional<Value> OpenTensors::find(std::string_view name) const {
    if (name == "tensors")
        return make<Group>(all(), "");
    return name == "files" ? make<FileList>(all()) : Group(all(), "").member(name);
}

std::vector<std::string> OpenTensors::names() const {
    std::vector<std::string> names = Group(all(), "").fieldNames();
    names.insert(names.end(), {"tensors", "files"});
    return names;
}

} // namespace loupe
