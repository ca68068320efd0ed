#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/companion.h"
#include "engine/formats/format.h"
#include "engine/formats/hdf5/dataset.h"
#include "engine/formats/walk_guard.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <map>

namespace loupe {
namespace {

using hdf5::Object;

constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";

/// Lists the datasets under a group, by every path that leads to them.
class Walk {
public:
    Walk(const Input& input, const SourcePtr& source) : m_input(input) {
        const Object root = Object::rootOf(std::make_shared<hdf5::Container>(source));
        m_roots.emplace(input.origin()->location(), Place{root, input.origin()});
        visit({root, input.origin()}, "");
    }

    Collection takeFile() { return std::move(m_file); }

private:
    struct Place {
        Object object;
        OriginPtr file;
    };

    void visit(const Place& place, const std::string& name) {
        if (!m_guard.admits(place.object))
            return;
        addAttributes(place.object, name);
        if (place.object.isDataset())
            addDataset(place, name);
        if (!place.object.isGroup())
            return;
        m_guard.descend(place.object, [&] {
            for (const hdf5::Link& link : place.object.links()) {
                const std::string path = name.empty() ? link.name : fmt::format("{}/{}", name, link.name);
                if (const std::optional<Place> target = follow(place, link, path))
                    visit(*target, path);
            }
        });
    }

    std::optional<Place> follow(const Place& parent, const hdf5::Link& link, const std::string& name) {
        try {
            const Place& start = link.file.empty() ? parent : rootOf(*parent.file, link.file);
            if (const std::optional<Object> target = start.object.find(link.file.empty() ? link.name : link.path))
                return Place{*target, start.file};
            if (link.file.empty())
                m_file.addOtherValue(name, translated("<a link that leads nowhere>"));
            else
                fail("{}, which has no {}", quote(link.file), quote(link.path));
        } catch (const Error& error) {
            if (TensorEntry::concernsWholeFile(error))
                throw;
            if (link.file.empty())
                m_file.add({.name = name, .unsupported = error.what()});
            else
                m_file.caveats.push_back(
                    {phrase("{} was not read, as it is a link to {}", quote(name), error.what()), true});
        }
        return std::nullopt;
    }

    const Place& rootOf(const Origin& from, const std::string& location) {
        const OriginPtr file = openCompanion(from, location);
        if (const auto known = m_roots.find(file->location()); known != m_roots.end())
            return known->second;
        const Place root{Object::rootOf(std::make_shared<hdf5::Container>(file)), file};
        m_file.origins.push_back(file);
        return m_roots.emplace(file->location(), root).first->second;
    }

    void addAttributes(const Object& object, const std::string& name) {
        if (!m_file.hasRoomForProperties())
            return;
        for (const std::string& key : object.attributeNames()) {
            if (name.empty())
                m_file.addMetadata(key, object.attribute(key));
            else
                m_file.addOtherValue(fmt::format("{}@{}", name, key), object.attribute(key));
        }
    }

    void addDataset(const Place& place, const std::string& name) {
        const auto [known, isNew] = m_datasets.try_emplace(place.object);
        if (isNew)
            known->second = hdf5::tensorsOf(place.object, {"r", "i"}, m_input.job());
        for (TensorEntry entry : known->second) {
            entry.name.insert(0, name);
            entry.origin = place.file;
            m_file.add(std::move(entry));
        }
    }

    const Input& m_input;
    Collection m_file;
    WalkGuard<Object> m_guard{m_input.job()};
    std::map<Object, std::vector<TensorEntry>> m_datasets;
    std::map<std::string, Place> m_roots;
};

const ZipArchive::Member* kerasWeights(const Input& input) {
    if (!input.zip())
        return nullptr;
    const auto& members = input.zip()->members();
    const auto found = std::ranges::find(members, "model.weights.h5", &ZipArchive::Member::name);
    return found == members.end() ? nullptr : &*found;
}

/// A block of the user's own may come first, of 512 bytes or twice that, and so on.
bool isHdf5(const Input& input) {
    const std::int64_t length = std::ssize(signature);
    for (std::int64_t at = 0; at + length <= input.source()->size(); at = std::max<std::int64_t>(2 * at, 512))
        if (input.source()->readText({at, at + length}, input.job()) == signature)
            return true;
    return kerasWeights(input) != nullptr;
}

Collection readHdf5(const Input& input) {
    const ZipArchive::Member* weights = kerasWeights(input);
    if (!weights)
        return Walk(input, input.source()).takeFile();
    Collection file = Walk(input, input.zip()->open(*weights).whole).takeFile();
    for (const ZipArchive::Member& member : input.zip()->members()) {
        if (!member.name.ends_with(".json"))
            continue;
        const SourcePtr start = input.zip()->open(member).head;
        file.addMetadata(member.name, start->readText({0, start->size()}, input.job()));
    }
    return file;
}

} // namespace

Format hdf5Format() {
    return {.id = "hdf5", .extensions = {"h5", "hdf5", "keras"}, .recognises = isHdf5, .readIndex = readHdf5};
}

} // namespace loupe
