#include "engine/training/measuring.h"

#include "engine/formats/registry.h"
#include "engine/formats/torch/pickled_checkpoint.h"
#include "engine/health/checker.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/tensor/sharing/sharing.h"
#include "engine/training/optimizer_state.h"
#include "engine/training/trainer_state.h"

#include <cmath>
#include <map>
#include <utility>

namespace loupe::training {
namespace {

struct ParameterRecord {
    std::int64_t group;
    std::string name;
};

using ParameterRecords = std::map<std::int64_t, ParameterRecord>;

/// From `param_groups` of the optimizer at `path`, which is empty or ends in a dot.
ParameterRecords parametersOf(python::Value optimizer, std::string_view path) {
    using namespace python;
    for (std::size_t dot = 0; (dot = path.find('.')) != std::string_view::npos; path.remove_prefix(dot + 1)) {
        const std::string_view key = path.substr(0, dot);
        const auto items = itemsOf(optimizer);
        const std::size_t position = key.size() == 1 ? key[0] - '0' : items.size();
        optimizer = position < items.size() ? items[position] : entryOf(optimizer, key);
    }
    ParameterRecords records;
    for (std::int64_t number = 0; const Value& group : itemsOf(entryOf(optimizer, "param_groups"))) {
        const auto names = itemsOf(entryOf(group, "param_names"));
        for (std::size_t place = 0; const Value& parameter : itemsOf(entryOf(group, "params"))) {
            if (const auto* index = std::get_if<std::int64_t>(&parameter))
                records[*index] = {number, std::string(place < names.size() ? textOf(names[place]) : "")};
            ++place;
        }
        ++number;
    }
    return records;
}

void addParameterRecords(std::span<Member> members, const Collection& file, const Job& job) try {
    std::shared_ptr<const PickledCheckpoint> structure;
    std::map<std::string_view, ParameterRecords> optimizers;
    for (Member& member : members) {
        const std::optional<NumberedState> state = NumberedState::of(member.name);
        if (!state || file.format != "pytorch")
            continue;
        if (!structure)
            structure = openTensorFile(pathFromUtf8(file.key.location), job, OpenMode::Structure).structure;
        if (!structure)
            return;
        const auto [optimizer, isNew] = optimizers.try_emplace(state->optimizer);
        if (isNew)
            optimizer->second = parametersOf(structure->root, state->optimizer);
        if (const auto record = optimizer->second.find(state->number); record != optimizer->second.end()) {
            member.group = record->second.group;
            member.parameter = validUtf8(record->second.name);
        }
    }
} catch (const Error&) { // NOLINT(bugprone-empty-catch): then the order of the entries is all that is known.
}

Figures figuresOf(const Measurement& measurement) {
    const Statistics& found = measurement.statistics;
    Figures figures{measurement.unsupported.empty(), found.finite, found.nan, found.inf};
    if (found.finite > 0) {
        figures.rms = std::hypot(found.mean, found.std);
        figures.low = toDouble(found.min);
        figures.high = toDouble(found.max);
    }
    figures.change = measurement.change;
    return figures;
}

std::optional<Collection> earlierFile(const std::filesystem::path& runFolder, const Snapshot* earlier,
                                      const std::string& key, const Job& job) try {
    for (const Snapshot::File& file : earlier ? earlier->files : std::span<const Snapshot::File>())
        if (file.key == key)
            return openTensorFile(runFolder / pathFromUtf8(file.path), job);
    return std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

void addMembers(std::vector<Member>& members, const Collection& file, const std::string& key, const Job& job) {
    const std::vector<Role> roles = rolesIn(file);
    std::vector<const Tensor*> tensors;
    tensors.reserve(file.tensors.size());
    for (const TensorEntry& entry : file.tensors)
        tensors.push_back(entry.values ? &*entry.values : nullptr);
    const std::vector<std::size_t> first = firstIdentical(tensors);
    for (std::size_t number = 0; const TensorEntry& entry : file.tensors) {
        members.push_back({key, entry.name, entry.shape.value_or(Shape()), roles[number],
                           !entry.values || isInexact(entry.values->scalar()), first[number] != number,
                           file.format == "pytorch"});
        ++number;
    }
    addParameterRecords(std::span(members).last(file.tensors.size()), file, job);
}

} // namespace

Snapshot measureCheckpoint(const std::filesystem::path& runFolder, const SavedCheckpoint& checkpoint,
                           const Snapshot* earlier, const Job& job) {
    Snapshot snapshot{.modelType = modelTypeOf(checkpoint, job)};
    std::vector<Member> members;
    Checker checker(runFolder, job);
    for (const std::filesystem::path& path : filesOf(checkpoint, job)) {
        const std::optional<Collection> file = checker.open(path);
        std::map<std::string_view, std::size_t> memberNamed;
        if (file) {
            const std::string key = keyOfFile(checkpoint, path);
            snapshot.files.push_back({key, checker.relativePath(pathFromUtf8(file->key.location))});
            const std::optional<Collection> before = earlierFile(runFolder, earlier, key, job);
            std::ranges::transform(checker.add(*file, before ? &*before : nullptr),
                                   std::back_inserter(snapshot.figures), figuresOf);
            for (std::size_t number = members.size(); const TensorEntry& entry : file->tensors)
                memberNamed[entry.name] = number++;
            addMembers(members, *file, key, job);
        }
        for (CheckReport::Entry& entry : std::exchange(checker.report.entries, {}))
            snapshot.remarks.push_back({entry.finding.kind, std::move(entry.finding.message),
                                        std::move(entry.finding.index), std::move(entry.file),
                                        entry.tensor ? std::optional(memberNamed.at(*entry.tensor)) : std::nullopt});
    }
    snapshot.filesRead = checker.report.files;
    snapshot.valuesRead = checker.report.valuesRead;
    snapshot.members = std::make_shared<const std::vector<Member>>(std::move(members));
    return snapshot;
}

} // namespace loupe::training
