#include "engine/health/siblings.h"

#include "engine/analysis/difference.h"
#include "engine/collection/collection.h"
#include "engine/health/roles.h"
#include "engine/platform/text.h"

#include <map>

namespace loupe {
namespace {

constexpr double widestScaleRatio = 20; // Published models reach 5.5.
constexpr std::size_t fewestForMedian = 3;

struct Sibling {
    std::size_t number;
    double scale;
    const Tensor* values;
};

std::string withoutNumbers(std::string name) {
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    std::ranges::replace_if(name, isDigit, '0');
    name.erase(std::ranges::unique(name, [](char a, char b) { return a == '0' && b == '0'; }).begin(), name.end());
    return name;
}

void addOddScales(SiblingFindings& findings, const std::vector<Sibling>& ascending) {
    if (ascending.size() < fewestForMedian)
        return;
    const double median = ascending[ascending.size() / 2].scale;
    for (const Sibling& each : ascending) {
        const double ratio = std::max(each.scale / median, median / each.scale);
        if (ratio >= widestScaleRatio)
            findings.push_back(
                {each.number,
                 {FindingKind::Scale,
                  each.scale > median
                      ? phrase("its values are {:.0f} times as large as those of other layers", ratio)
                      : phrase("its values are {:.0f} times as small as those of other layers", ratio)}});
    }
}

/// Copies have the very same scale, so nothing is read of a healthy model.
void addCopies(SiblingFindings& findings, const std::vector<Sibling>& ascending, const Collection& file,
               const Job& job) {
    const Sibling* first = ascending.data();
    for (const Sibling& each : ascending) {
        if (each.scale != first->scale)
            first = &each;
        const bool isTied =
            each.values->storage() == first->values->storage() && each.values->layout() == first->values->layout();
        if (!isTied && differenceOf(*first->values, *each.values, {}, job).mismatches == 0)
            findings.push_back(
                {each.number,
                 {FindingKind::Duplicate, phrase("it is a copy of {}", quote(file.tensors[first->number].name))}});
    }
}

} // namespace

SiblingFindings findingsAmongSiblings(const Collection& file, std::span<const double> scales, const Job& job) {
    std::map<std::pair<std::string, Shape>, std::vector<Sibling>> families;
    for (std::size_t number = 0; number < scales.size(); ++number)
        if (const TensorEntry& entry = file.tensors[number]; scales[number] > 0 && entry.values)
            families[{withoutNumbers(entry.name), entry.values->shape()}].push_back(
                {number, scales[number], &*entry.values});
    SiblingFindings findings;
    const std::vector<Role> roles = families.empty() ? std::vector<Role>() : rolesIn(file);
    for (auto& [pattern, family] : families) {
        job.checkpoint();
        std::ranges::stable_sort(family, {}, &Sibling::scale);
        addOddScales(findings, family);
        if (roles[family.front().number] == Role::Weight) // Each layer may have the same table of positions.
            addCopies(findings, family, file, job);
    }
    std::ranges::stable_sort(findings, {}, &SiblingFindings::value_type::first);
    return findings;
}

} // namespace loupe
