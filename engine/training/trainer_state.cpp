#include "engine/training/trainer_state.h"

#include "engine/formats/json.h"
#include "engine/formats/registry.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <cmath>
#include <sstream>

namespace loupe::training {
namespace {

std::unique_ptr<JsonDocument> documentOf(const SavedCheckpoint& checkpoint, const char* name, const Job& job) try {
    std::filesystem::path folder = checkpoint.paths.front();
    if (std::error_code ignored; !is_directory(folder, ignored) && checkpoint.name.find('/') != std::string::npos)
        folder = folder.parent_path(); // A glob has picked one file from each folder.
    const OriginPtr file = localOrigin(folder / name);
    limits::requireHeaderBytes(file->size());
    const SourcePtr text = memorySource(withNamedNumbersQuoted(file->readText({0, file->size()}, job)));
    return std::make_unique<JsonDocument>(*text, Range{0, text->size()}, name, job);
} catch (const Error&) {
    return nullptr;
}

std::optional<double> numberInText(const std::string& text) {
    const std::string name = lowered(text);
    if (name == "nan")
        return std::nan("");
    if (name.starts_with("inf") || name.starts_with("-inf"))
        return (name.front() == '-' ? -1 : 1) * std::numeric_limits<double>::infinity();
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    double value = 0;
    return stream >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

std::optional<double> loggedNumber(simdjson::dom::element record, std::string_view field) {
    double value = 0;
    return record[field].get(value) ? numberInText(std::string(textOr(record, field, ""))) : value;
}

std::optional<std::int64_t> asStep(std::optional<double> number) {
    return number && std::abs(*number) < 1e15 && *number == std::floor(*number) ? std::optional(std::llround(*number))
                                                                                : std::nullopt;
}

std::vector<Progress> logIn(const JsonDocument& state) {
    std::vector<Progress> log;
    simdjson::dom::array records;
    if (state.root()["log_history"].get(records))
        return log;
    for (const simdjson::dom::element record : records) {
        Progress entry{asStep(loggedNumber(record, "step")), loggedNumber(record, "loss"),
                       loggedNumber(record, "grad_norm")};
        if (entry.loss == 0.0 && std::isnan(entry.gradientNorm.value_or(0))) // By default, the Trainer logs NaN so.
            entry.loss = entry.gradientNorm;
        if (entry.step && entry.loss)
            log.push_back(entry);
    }
    return log;
}

/// The first of those names that the file has a number under, as a plain value or as a tensor of one element.
std::optional<double> savedNumber(const Collection& file, std::initializer_list<std::string_view> names,
                                  const Job& job) {
    for (const std::string_view name : names) {
        if (const auto value = std::ranges::find(file.otherValues, name, &Property::name);
            value != file.otherValues.end())
            if (const std::optional<double> number = numberInText(value->value))
                return number;
        const auto entry = std::ranges::find(file.tensors, name, &TensorEntry::name);
        const std::optional<Tensor> values = entry != file.tensors.end() ? entry->values : std::nullopt;
        if (values && values->count() == 1 && values->type().typeClass() <= TypeClass::Float)
            return toDouble(TensorReader(*values, job).elements(values->layout()).front());
    }
    return std::nullopt;
}

} // namespace

Progress progressOf(const SavedCheckpoint& checkpoint, const Job& job) {
    if (const auto state = documentOf(checkpoint, "trainer_state.json", job)) {
        const Progress bare{asStep(loggedNumber(state->element(), "global_step"))};
        const std::vector<Progress> log = logIn(*state);
        const auto logged = std::ranges::find(log, bare.step, &Progress::step);
        return logged != log.end() ? *logged : bare;
    }
    Progress progress;
    for (const std::filesystem::path& path : filesOf(checkpoint, job)) {
        try {
            const Collection file = openTensorFile(path, job, OpenMode::Stored);
            if (!progress.step)
                progress.step = asStep(savedNumber(
                    file, {"global_step", "step", "train_state.step", "iter_num", "iteration", "iter", "epoch"}, job));
            if (!progress.loss)
                progress.loss = savedNumber(file, {"loss", "train_loss"}, job);
            if (!progress.gradientNorm)
                progress.gradientNorm = savedNumber(file, {"grad_norm", "gradient_norm"}, job);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): measuring it will say so.
        }
    }
    return progress;
}

std::vector<Progress> logOf(const SavedCheckpoint& checkpoint, const Job& job) {
    const auto state = documentOf(checkpoint, "trainer_state.json", job);
    return state ? logIn(*state) : std::vector<Progress>();
}

std::string modelTypeOf(const SavedCheckpoint& checkpoint, const Job& job) {
    const auto config = documentOf(checkpoint, "config.json", job);
    return std::string(config ? textOr(config->element(), "model_type", "") : "");
}

} // namespace loupe::training
