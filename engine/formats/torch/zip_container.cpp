#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/python/pickle.h"
#include "engine/formats/torch/checkpoint_walk.h"
#include "engine/formats/torch/containers.h"
#include "engine/platform/text.h"

#include <unordered_map>
#include <unordered_set>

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
            else
                m_outsiders.push_back(member.name);
        m_bigEndian = shortText("byteorder") == "big";
    }

    Collection read(const std::string& prefix = {}) {
        Collection file;
        const bool scripted = m_members.contains("constants.pkl");
        file.addMetadata(translated("container"),
                         scripted ? translated("TorchScript archive") : translated("ZIP archive"));
        for (const char* record : {"version", "byteorder"})
            if (const std::string text = shortText(record); !text.empty())
                file.addMetadata(record, text);
        addPickle(file, "data", prefix);
        if (scripted)
            addPickle(file, "constants", "CONSTANTS");
        accountForTheRest(file);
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

    void accountForTheRest(Collection& file) const {
        for (const auto& member : m_members)
            if (const std::string name(member.first); name.starts_with("data/") && !m_referenced.contains(name))
                TensorEntry::guarded({}, [&](TensorEntry&) { file.strayBytes += open(name)->size(); });
        if (!m_outsiders.empty())
            file.caveats.push_back(
                {phrase("the archive has files beside the checkpoint ({}), such as {}, which were not read",
                        grouped(std::ssize(m_outsiders)), quote(m_outsiders.front())),
                 true});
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

    void addPickle(Collection& file, const std::string& name, const std::string& prefix) {
        Heap heap;
        ByteCursor cursor(open(name + ".pkl"), m_input->job());
        Value root = readPickle(cursor, heap);
        for (const Persistent& reference : heap.persistents())
            if (const auto id = itemsOf(reference.id); id.size() > 2)
                m_referenced.insert(fmt::format("{}/{}", name, textOf(id[2])));
        if (name == "constants") { // TorchScript's code calls the constants c0, c1…
            Object* named = heap.make(Object());
            for (const Value& constant : itemsOf(root))
                named->entries.emplace_back(
                    heap.make(Text{Text::Kind::String, fmt::format("c{}", named->entries.size())}), constant);
            if (named->entries.empty())
                return;
            root = named;
        }
        const auto resolver = [&](const Persistent& reference) { return resolve(reference.id, name); };
        addCheckpoint(
            file,
            {&heap, root, cursor.position(), resolver, prefix, m_input->stem(), !m_members.contains("constants.pkl")},
            *m_input);
    }

    const Input* m_input;
    bool m_bigEndian;
    std::unordered_map<std::string_view, const ZipArchive::Member*> m_members;
    std::unordered_map<std::string, std::shared_ptr<Storage>> m_storages;
    std::unordered_set<std::string> m_referenced;
    std::vector<std::string_view> m_outsiders;
};

} // namespace

bool isTorchZip(const Input& input) {
    // The pickles of a torch.package may have any name, and refer to storages in another way.
    const auto marksPackage = [](const ZipArchive::Member& member) {
        return member.name.ends_with("/.data/extern_modules");
    };
    return input.zip() && rootFolder(*input.zip()) && std::ranges::none_of(input.zip()->members(), marksPackage);
}

Collection readTorchZip(const Input& input) {
    return ZipContainer(input).read();
}

Collection readTorchZipIn(const OriginPtr& file, SourcePtr archive, const std::string& prefix, const Job& job) {
    const Range all{0, archive->size()};
    const Input input(memberOrigin(file, "value", std::move(archive)), all, job, OpenMode::Entries);
    if (!isTorchZip(input))
        fail("it is damaged: what should be an archive of torch.save is none");
    return ZipContainer(input).read(prefix);
}

} // namespace loupe
