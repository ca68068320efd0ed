#include "app/cli/command.h"
#include "app/cli/json_records.h"
#include "engine/platform/text.h"

#include <unordered_map>

namespace loupe::cli {
namespace {

void runLs(const Request& request) {
    if (request.json)
        return writeJsonRecords(request, [](std::size_t) { return std::string(); });

    Table table({{"name"}, {"dtype"}, {"shape"}, {"size", Table::Align::Right}});
    std::unordered_map<std::int64_t, const TensorEntry*> firstOfStorage;
    for (const TensorEntry* entry : request.tensors) {
        const TensorEntry* first = firstOfStorage.try_emplace(entry->storage, entry).first->second;
        std::string remark;
        if (!entry->values)
            remark = "unsupported: " + entry->unsupported;
        else if (first != entry)
            remark = "shares the storage of " + quote(first->name);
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
