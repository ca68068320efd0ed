#include "app/cli/command.h"
#include "engine/platform/text.h"
#include "engine/tensor/sharing/overlap.h"
#include "engine/tensor/sharing/sharing.h"

#include <fmt/ranges.h>

#include <map>
#include <utility>

namespace loupe::cli {
namespace {

constexpr std::size_t mostPairs = 10'000;

struct Report {
    struct Storage {
        std::vector<const TensorEntry*> entries;
        std::vector<const Tensor*> views;
        StorageUse use;

        std::int64_t bytes() const { return views.front()->storage()->size(); }
    };

    std::map<std::int64_t, Storage> storages;
    std::vector<std::pair<const TensorEntry*, const TensorEntry*>> overlaps; ///< In the file's order.
    bool truncated = false;
};

Report reportOn(const Request& request) {
    Report report;
    for (const TensorEntry* entry : request.tensors) {
        if (const Tensor* view = entry->inStorage()) {
            report.storages[entry->storage].entries.push_back(entry);
            report.storages[entry->storage].views.push_back(view);
        }
    }
    for (auto& each : report.storages) {
        Report::Storage& storage = each.second;
        storage.use = storageUse(storage.views, Job());
        if (storage.views.size() > 1 && !report.truncated)
            report.truncated = !forEachOverlap(storage.views, Job(), [&](std::size_t a, std::size_t b) {
                if (report.overlaps.size() == mostPairs)
                    return false;
                report.overlaps.emplace_back(storage.entries[a], storage.entries[b]);
                return true;
            });
    }
    std::ranges::sort(report.overlaps);
    return report;
}

void writeStorageJson(const Report& report, const Request& request) {
    Output& out = request.out;
    out.write("{\"storages\": [");
    for (std::string_view separator; const auto& [number, storage] : report.storages) {
        out.print("{}\n{{\"storage\": {}, \"bytes\": {}, \"unused_bytes\": {}, \"tensors\": [",
                  std::exchange(separator, ","), number, storage.bytes(), storage.use.unusedBytes);
        for (std::string_view comma; const TensorEntry* entry : storage.entries)
            out.print("{}{}", std::exchange(comma, ", "), jsonString(entry->name));
        out.write("]}");
    }
    out.write("\n], \"overlaps\": [");
    for (std::string_view separator; const auto& [a, b] : report.overlaps)
        out.print("{}\n[{}, {}]", std::exchange(separator, ","), jsonString(a->name), jsonString(b->name));
    out.print("\n], \"stray_bytes\": {}{}}}\n", request.file.strayBytes,
              report.truncated ? ", \"truncated\": true" : "");
}

std::string remarkOn(const Tensor& view, StorageUse::Sharing sharing) {
    std::vector<std::string_view> remarks;
    if (sharing != StorageUse::Sharing::None)
        remarks.emplace_back(sharing == StorageUse::Sharing::Tied ? "tied" : "overlaps another");
    if (selfOverlap(view.layout(), view.type().size()) == Overlap::Yes)
        remarks.emplace_back("overlaps itself");
    return fmt::to_string(fmt::join(remarks, ", "));
}

void writeStorageTable(const Report& report, const Request& request) {
    using enum Table::Align;
    Table table({{"storage", Right},
                 {"bytes", Right},
                 {"unused", Right},
                 {"tensor"},
                 {"shape"},
                 {"offset", Right},
                 {"strides"}});
    std::int64_t unused = 0;
    for (const auto& [number, storage] : report.storages) {
        unused += storage.use.unusedBytes;
        for (std::size_t view = 0; view < storage.views.size(); ++view) {
            const Layout& layout = storage.views[view]->layout();
            const auto once = [&](std::int64_t value) { return view == 0 ? grouped(value) : ""; };
            table.addRow({view == 0 ? std::to_string(number) : "", once(storage.bytes()), once(storage.use.unusedBytes),
                          storage.entries[view]->name, shapeText(layout.shape), grouped(layout.offset),
                          fmt::format("[{}]", fmt::join(layout.strides, ", "))},
                         remarkOn(*storage.views[view], storage.use.sharing[view]));
        }
    }
    table.writeTo(request.out);
    request.out.print("{}, {} unused; {}{} of tensors overlap{}\n", counted(std::ssize(report.storages), "storage"),
                      counted(unused, "byte"), report.truncated ? "at least " : "",
                      counted(std::ssize(report.overlaps), "pair"), report.overlaps.size() == 1 ? "s" : "");
    if (request.file.strayBytes > 0)
        request.out.print("{} more, between or after the storages, unused\n", counted(request.file.strayBytes, "byte"));
    if (unused + request.file.strayBytes > 0)
        request.out.write("Whoever has the file can read its unused bytes.\n");
}

void runStorage(const Request& request) {
    (request.json ? writeStorageJson : writeStorageTable)(reportOn(request), request);
}

} // namespace

Command storageCommand() {
    return {"storage", "Which tensors share which storage, and the bytes that none of them uses", false, runStorage};
}

} // namespace loupe::cli
