#include "engine/convert/conversion.h"

#include "engine/convert/conversion_plan.h"
#include "engine/formats/raw_bytes.h"
#include "engine/health/storage_survey.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

/// What a file has beside its tensors. Only safetensors has room for any of it, and only for its own kind.
std::vector<std::string> lossesOf(const Collection& from, std::size_t written, bool keepsMetadata) {
    std::vector<std::string> remarks;
    const auto note = [&](const std::vector<Property>& list, std::string_view what) {
        if (!list.empty())
            remarks.push_back(fmt::format("{}: {}{}", what, quote(list.front().name),
                                          list.size() > 1 ? phrase(" and {} more", list.size() - 1) : ""));
    };
    const bool onlyDescribesTheFile = from.format == "text" || from.format == "pytorch" || from.format == "matlab";
    if (!keepsMetadata && !onlyDescribesTheFile)
        note(from.metadata, translated("the metadata is not kept"));
    if (keepsMetadata && from.omittedProperties > 0)
        remarks.push_back(phrase("the last {} entries of the metadata are not kept", from.omittedProperties));
    note(from.otherValues, from.format == "text" ? translated("titles, units and comments are not kept")
                                                 : translated("values that are not tensors are not kept"));
    if (from.isNested && written > 1)
        remarks.emplace_back(translated("its containers are not kept: each tensor is named by its path through them"));
    if (from.model)
        remarks.emplace_back(translated("the graph of the model is not kept"));
    return remarks;
}

/// A table never does, since it has its own notation and digits.
bool comesOutAsItWas(const Collection& from, WrittenFormat format, bool keepsStructure, const Job& job) {
    const bool keepsFormat = keepsStructure || (from.format == "npy" && format == WrittenFormat::Npy) ||
                             (from.format == "npz" && format == WrittenFormat::Npz) ||
                             (from.format == "safetensors" && format == WrittenFormat::Safetensors);
    return keepsFormat && from.origins.size() == 1 && from.parts == 1 && from.caveats.empty() &&
           surveyStorages(from, job).unusedBytes == 0;
}

} // namespace

std::vector<std::string_view> castTypeNames() {
    return rawTypeNames();
}

Converted convert(const Collection& from, const Conversion& conversion, const std::filesystem::path& to,
                  const Job& job) {
    const WrittenFormat format = writtenFormatOf(to); // Its error names the target, and the plan's name the source.
    const bool takesAll = conversion.patterns.empty() && conversion.slice.empty();
    std::optional<CheckpointRewrite> rewrite =
        takesAll && format == WrittenFormat::Pytorch ? CheckpointRewrite::of(from, job) : std::nullopt;
    const ConversionPlan plan = [&] {
        try {
            return ConversionPlan(from, conversion, to, rewrite ? &*rewrite : nullptr, job);
        } catch (const Error& error) {
            throw from.key.kind == CollectionKind::Variables ? error : error.in(printable(from.key.address()));
        }
    }();
    const std::size_t written = rewrite ? from.tensors.size() : plan.tensors().size();
    const bool keepsMetadata = from.format == "safetensors" && format == WrittenFormat::Safetensors;
    std::vector<std::string> losses = rewrite ? std::vector<std::string>() : lossesOf(from, written, keepsMetadata);
    if (!rewrite && takesAll && format == WrittenFormat::Pytorch && from.format == "pytorch" && from.shards == 0)
        losses.push_back(
            translated("it cannot be written again as it is, so the new file is a dict of its tensors alone"));
    const auto isWhole = [&] {
        return written == from.tensors.size() && conversion.slice.empty() && conversion.dtype.empty() &&
               losses.empty() && plan.remarks().empty() && comesOutAsItWas(from, format, rewrite.has_value(), job);
    };
    for (const auto& file : from.origins)
        if (std::error_code absent; equivalent(pathFromUtf8(file->location()), to, absent) && !isWhole())
            fail("{}: it would take the place of the original without holding all of it; choose another name",
                 printable(toUtf8(to)));

    const auto beforeCommit = [&] { from.requireUnchanged(); };
    if (rewrite)
        rewrite->write(to, plan.tensors(), job, beforeCommit);
    else
        writeTensors(to, format, plan.tensors(), job,
                     {.metadata = keepsMetadata ? from.wholeMetadata() : std::vector<Property>(),
                      .columnNames = plan.columnNames(),
                      .requiringGrad = plan.requiringGrad(),
                      .beforeCommit = beforeCommit});
    std::vector<std::string> remarks = from.warnings();
    for (const std::vector<std::string>& more : {plan.remarks(), losses})
        remarks.insert(remarks.end(), more.begin(), more.end());
    return {static_cast<std::int64_t>(written), remarks};
}

} // namespace loupe
