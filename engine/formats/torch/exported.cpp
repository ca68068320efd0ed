#include "engine/formats/archive/source_tree.h"
#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/json.h"
#include "engine/formats/torch/containers.h"
#include "engine/formats/torch/torch_storage.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <map>

// The archives of torch.export.save, in their three layouts.
namespace loupe {
namespace {

/// The numbers are those of the export schema, not of c10::ScalarType.
TorchType exportedType(std::int64_t number) {
    static const std::map<std::int64_t, std::string_view> names = {{1, "uint8"},
                                                                   {2, "int8"},
                                                                   {3, "int16"},
                                                                   {4, "int32"},
                                                                   {5, "int64"},
                                                                   {6, "float16"},
                                                                   {7, "float32"},
                                                                   {8, "float64"},
                                                                   {9, "complex32"},
                                                                   {10, "complex64"},
                                                                   {11, "complex128"},
                                                                   {12, "bool"},
                                                                   {13, "bfloat16"},
                                                                   {28, "uint16"},
                                                                   {29, "float8_e4m3fn"},
                                                                   {30, "float8_e5m2"},
                                                                   {31, "float8_e4m3fnuz"},
                                                                   {32, "float8_e5m2fnuz"}};
    const auto found = names.find(number);
    return found != names.end() ? TorchType::named(found->second) : TorchType::named(std::to_string(number));
}

std::int64_t exportedInteger(simdjson::simdjson_result<simdjson::dom::element> number) {
    std::int64_t value = 0;
    if (number.get(value) && number["as_int"].get(value))
        fail("its description lacks a number, or has a symbol in its place");
    return value;
}

Shape exportedIntegers(simdjson::dom::element meta, std::string_view field) {
    Shape integers;
    for (const simdjson::dom::element number : requireList(meta, field))
        integers.push_back(exportedInteger(number["as_int"]));
    limits::requireRank(std::ssize(integers));
    return integers;
}

/// The folder of the archive, with its slash.
std::optional<std::string> exportRootIn(const ZipArchive& zip) {
    for (const ZipArchive::Member& member : zip.members()) {
        const std::size_t nameStart = member.name.rfind('/') + 1;
        if (const std::string_view name = std::string_view(member.name).substr(nameStart);
            name == "archive_format" || name == "serialized_exported_program.json")
            return member.name.substr(0, nameStart);
    }
    return std::nullopt;
}

class ExportReader {
public:
    explicit ExportReader(const Input& input)
        : m_input(input), m_root(exportRootIn(*input.zip()).value_or("")),
          m_members(zipTree(*input.zip(), m_root, input.job())) {}

    Collection read() && {
        std::vector<std::string> models;
        bool isCompiled = false;
        for (const ZipArchive::Member& member : m_input.zip()->members()) {
            if (const std::string folder = m_root + "models/";
                member.name.starts_with(folder) && member.name.ends_with(".json"))
                models.push_back(member.name.substr(folder.size(), member.name.rfind('.') - folder.size()));
            isCompiled = isCompiled || member.name.starts_with(m_root + "data/aotinductor/");
        }
        if (const SourcePtr order = m_members->open("byteorder"); order && order->size() == 3)
            m_isBigEndian = order->readText({0, 3}, m_input.job()) == "big";
        for (const std::string& model : models) {
            const std::string prefix = models.size() > 1 ? model : "";
            for (const std::string kind : {"weights", "constants"}) {
                const std::string folder = "data/" + kind + "/";
                if (!addSaved(folder + model + ".pt", prefix))
                    addDescribed(folder, fmt::format("{}_{}_config.json", model, kind), prefix);
            }
        }
        const bool isOlder = m_members->open("serialized_exported_program.json") != nullptr;
        if (models.empty() && !isOlder && !isCompiled)
            fail("it is an archive of torch.export with no program in it");
        if (isOlder)
            for (const std::string stem : {"serialized_state_dict", "serialized_constants"})
                if (!addSaved(stem + ".pt", "") && !addSaved(stem + ".json", ""))
                    open(stem + ".pt");
        if (isCompiled)
            m_file.caveats.push_back({translated("the weights within its compiled code were not read"), true});
        return std::move(m_file);
    }

private:
    SourcePtr open(const std::string& name) const {
        SourcePtr member = m_members->open(name);
        if (!member)
            fail("its record {} is missing from the archive", quote(name));
        return member;
    }

    /// False if there is no such member.
    bool addSaved(const std::string& name, const std::string& prefix) {
        const SourcePtr member = m_members->open(name);
        if (member && member->size() > 0) {
            Collection saved = readTorchZipIn(m_input.origin(), member, prefix, m_input.job());
            m_file.takeContents(saved);
        }
        return member != nullptr;
    }

    void addDescribed(const std::string& folder, const std::string& listName, const std::string& prefix) {
        const SourcePtr text = open(folder + listName);
        const JsonDocument list(*text, {0, text->size()}, phrase("its {}", quote(listName)), m_input.job());
        simdjson::dom::object payloads;
        if (list.root()["config"].get(payloads))
            fail("its description has no \"{}\"", "config");
        for (const simdjson::dom::key_value_pair payload : payloads) {
            m_input.job().throwIfCancelled();
            const std::string name = fmt::format("{}{}{}", prefix, prefix.empty() ? "" : ".", payload.key);
            bool wasPickled = false;
            TensorEntry described = TensorEntry::guarded(name, [&](TensorEntry& entry) {
                const std::string member = folder + std::string(requireText(payload.value, "path_name"));
                if (bool isPickled = false; !payload.value["use_pickle"].get(isPickled) && isPickled)
                    wasPickled = open(member) && addSaved(member, name);
                else
                    describe(entry, payload.value, member);
            });
            if (!wasPickled)
                m_file.add(std::move(described));
        }
    }

    void describe(TensorEntry& entry, simdjson::dom::element payload, const std::string& member) {
        simdjson::dom::element meta;
        if (payload["tensor_meta"].get(meta))
            fail("its description has no \"{}\"", "tensor_meta");
        const TorchType type = exportedType(exportedInteger(meta["dtype"]));
        Layout layout;
        layout.shape = exportedIntegers(meta, "sizes");
        layout.strides = exportedIntegers(meta, "strides");
        layout.offset = exportedInteger(meta["storage_offset"]);
        elementCount(layout.shape);
        entry = {.dtype = type.name, .shape = layout.shape};
        std::shared_ptr<Storage>& storage = m_storages[member];
        if (!storage)
            storage = std::make_shared<Storage>(Buffer(open(member)));
        entry = TensorEntry::plain(TorchStorage{storage, type, m_isBigEndian}.view(type, std::move(layout)));
        if (bool requiresGrad = false; !meta["requires_grad"].get(requiresGrad))
            entry.requiresGrad = requiresGrad;
    }

    const Input& m_input;
    std::string m_root;
    std::shared_ptr<const FileTree> m_members;
    bool m_isBigEndian = false;
    std::map<std::string, std::shared_ptr<Storage>> m_storages;
    Collection m_file;
};

} // namespace

Format exportedFormat() {
    return {.id = "pt2",
            .extensions = {"pt2"},
            .recognises = [](const Input& input) { return input.zip() && exportRootIn(*input.zip()); },
            .readIndex = [](const Input& input) { return ExportReader(input).read(); }};
}

} // namespace loupe
