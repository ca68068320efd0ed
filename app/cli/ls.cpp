#include "app/cli/command.h"
#include "app/cli/json_records.h"
#include "engine/platform/text.h"

#include <unordered_map>

namespace loupe::cli {
namespace {

std::string jsonObjectOf(const std::vector<Property>& properties) {
    std::string fields;
    for (const Property& property : properties)
        fields +=
            fmt::format("{}\n{}: {}", fields.empty() ? "" : ",", jsonString(property.name), jsonString(property.value));
    return '{' + fields + '}';
}

void writeProperties(const char* title, const std::vector<Property>& properties, Output& out) {
    constexpr std::size_t mostListed = 60;
    if (properties.empty())
        return;
    Table table({{title}});
    for (const Property& property : std::span(properties).first(std::min(properties.size(), mostListed)))
        table.addRow({property.name}, elided(property.value, 100));
    if (properties.size() > mostListed)
        table.addRow({fmt::format("and {} more, which --json lists", properties.size() - mostListed)});
    table.writeTo(out);
    out.write("\n");
}

void runLs(const Request& request) {
    const Collection& file = request.file;
    if (request.json)
        return writeJsonRecords(
            request, [](std::size_t) { return std::string(); },
            fmt::format(R"(, "metadata": {}, "other_values": {}, "properties_left_out": {})",
                        jsonObjectOf(file.wholeMetadata()), jsonObjectOf(file.otherValues), file.omittedProperties));

    writeProperties("metadata", file.metadata, request.out);
    writeProperties("other values", file.otherValues, request.out);
    Table table({{"name"}, {"dtype"}, {"shape"}, {"size", Table::Align::Right}});
    std::unordered_map<std::int64_t, const TensorEntry*> firstOfStorage;
    for (const TensorEntry* entry : request.tensors) {
        const TensorEntry* first = firstOfStorage.try_emplace(entry->storage, entry).first->second;
        std::string remark;
        if (!entry->values)
            remark = "unsupported: " + entry->unsupported;
        else if (first != entry)
            remark = "shares the storage of " + quote(first->name);
        else if (!entry->parts.empty())
            remark = entry->scheme;
        table.addRow({entry->name, entry->dtype, entry->shape ? shapeText(*entry->shape) : "", byteSize(entry->bytes)},
                     remark);
    }
    table.writeTo(request.out);
    request.out.print("{} in {} ({})\n", counted(std::ssize(request.tensors), "tensor"),
                      byteSize(request.file.sizeOnDisk()), request.file.format);
}

} // namespace

Command lsCommand() {
    return {"ls", "List the tensors, without reading their values", false, runLs};
}

} // namespace loupe::cli
