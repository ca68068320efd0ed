#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/python/pickle.h"
#include "engine/formats/torch/checkpoint_walk.h"
#include "engine/formats/torch/containers.h"
#include "engine/platform/text.h"

#include <unordered_map>

namespace loupe {
namespace {

using namespace python;

constexpr std::string_view mainPickle = "data.pkl";

/// The folder that holds the checkpoint, with its slash. torch.save names it after the file.
std::optional<std::string> rootFolder(const ZipArchive& zip) {
    std::optional<std::string> root;
    for (const ZipArchive::Member& member : zip.members()) {
        const std::size_t nameStart = member.name.rfind('/') + 1;
        if (std::string_view(member.name).substr(nameStart) == mainPickle && (!root || nameStart < root->size()))
            root = member.name.substr(0, nameStart);
    }
    return root;
}

class ZipContainer {
public:
    explicit ZipContainer(const Input& input) : m_input(&input) {
        const std::string root = rootFolder(*input.zip()).value_or("");
        for (const ZipArchive::Member& member : input.zip()->members())
            if (member.name.starts_with(root))
                m_members[std::string_view(member.name).substr(root.size())] = &member;
        m_bigEndian = shortText("byteorder") == "big";
    }

    TensorFile read() {
        TensorFile file;
        const bool scripted = m_members.contains("constants.pkl");
        file.addMetadata(translated("container"),
                         scripted ? translated("TorchScript archive") : translated("ZIP archive"));
        for (const char* record : {"version", "byteorder"})
            if (const std::string text = shortText(record); !text.empty())
                file.addMetadata(record, text);
        addPickle(file, "data", "");
        if (scripted)
            addPickle(file, "constants", "CONSTANTS");
        return file;
    }

private:
    SourcePtr open(const std::string& name) const {
        const auto found = m_members.find(name);
        try {
            if (found == m_members.end())
                fail("it is missing from the archive");
            return m_input->zip()->open(*found->second).whole;
        } catch (const Error& error) {
            throw error.in(phrase("record {}", quote(name)));
        }
    }

    std::string shortText(const std::string& name) const {
        if (!m_members.contains(name))
            return {};
        const SourcePtr record = open(name);
        const std::string text = record->readText({0, std::min<std::int64_t>(record->size(), 64)}, m_input->job());
        return text.substr(0, text.find_first_of("\r\n"));
    }

    /// The id is ("storage", class, key, device, element count), and the key names a record in `folder`.
    TorchStorage resolve(const Value& id, const std::string& folder) {
        const TorchType type = TorchType::named(nameOf(requireItem(id, 1, "storage type")));
        const std::string name = fmt::format("{}/{}", folder, textOf(requireItem(id, 2, "storage key")));
        std::shared_ptr<Storage>& storage = m_storages[name];
        if (!storage)
            storage = std::make_shared<Storage>(Buffer(open(name)));
        return {storage, type, m_bigEndian};
    }

    void addPickle(TensorFile& file, const std::string& name, const std::string& prefix) {
        Heap heap;
        ByteCursor cursor(open(name + ".pkl"), m_input->job());
        Value root = readPickle(cursor, heap);
        if (!prefix.empty()) { // TorchScript's code calls the constants c0, c1…
            Object* named = heap.make(Object());
            for (const Value& constant : itemsOf(root))
                named->entries.emplace_back(
                    heap.make(Text{Text::Kind::String, fmt::format("c{}", named->entries.size())}), constant);
            if (named->entries.empty())
                return;
            root = named;
        }
        const auto resolver = [&](const Persistent& reference) { return resolve(reference.id, name); };
        addCheckpoint(file, {root, cursor.position(), resolver, prefix, m_input->stem()}, *m_input);
    }

    const Input* m_input;
    bool m_bigEndian;
    std::unordered_map<std::string_view, const ZipArchive::Member*> m_members;
    std::unordered_map<std::string, std::shared_ptr<Storage>> m_storages;
};

} // namespace

bool isTorchZip(const Input& input) {
    return input.zip() && rootFolder(*input.zip());
}

TensorFile readTorchZip(const Input& input) {
    return ZipContainer(input).read();
}

} // namespace loupe
