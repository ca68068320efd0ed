#include "engine/training/diagnosis.h"

#include "engine/platform/translation.h"
#include "engine/training/story.h"

#include <map>
#include <set>

namespace loupe::training {
namespace {

using Event = Series::Event;

constexpr double suddenGrowth = 5;   // From one checkpoint to the next.
constexpr double gradualGrowth = 20; // From the first.

double rmsAt(const Series& series, std::size_t row, std::size_t column) {
    const Figures* figures = series.figuresAt(row, column);
    return figures ? figures->rms : 0;
}

Event eventAt(const Series& series, std::size_t row, std::size_t column, FindingKind kind, std::string message) {
    const auto member = static_cast<std::size_t>((*series.columns[column].memberOfRow)[row]);
    return {column, row,
            std::make_shared<const Remark>(
                Remark{kind, std::move(message), std::nullopt, series.fileAt(row, column), member})};
}

/// What starts near zero, as LoRA's B does, grows by any factor. So a matrix must also outgrow the typical one.
void addGrowth(Series& series) {
    std::vector<std::size_t> matrices;
    for (std::size_t row = 0; row < series.rows.size(); ++row)
        if (!series.rows[row].isState && series.rows[row].member.role >= Role::Matrix)
            matrices.push_back(row);
    std::vector<double> medians;
    std::vector<bool> hasGrown(series.rows.size());
    for (std::size_t column = 0; column < series.columns.size() && !matrices.empty(); ++column) {
        std::vector<double> all(matrices.size());
        std::ranges::transform(matrices, all.begin(), [&](std::size_t row) { return rmsAt(series, row, column); });
        std::ranges::nth_element(all, all.begin() + std::ssize(all) / 2);
        medians.push_back(all[all.size() / 2]);

        std::multimap<double, Event, std::greater<>> steepestFirst;
        for (const std::size_t row : column > 0 ? matrices : std::vector<std::size_t>()) {
            const double now = rmsAt(series, row, column);
            const auto exceeds = [&](std::size_t from, double factor) {
                const double before = rmsAt(series, row, from);
                return before > 0 && now >= factor * before && now >= 0.8 * factor * medians[from];
            };
            const bool isSudden = exceeds(column - 1, suddenGrowth);
            if (!isSudden && (hasGrown[row] || !exceeds(0, gradualGrowth)))
                continue;
            hasGrown[row] = true;
            const std::size_t from = isSudden ? column - 1 : 0;
            const double factor = now / rmsAt(series, row, from);
            steepestFirst.emplace(factor, eventAt(series, row, column, FindingKind::Growth,
                                                  phrase("it is {:.3g} times as large as at step {}", factor,
                                                         series.columns[from].step)));
        }
        for (const auto& [factor, event] : steepestFirst)
            series.events.push_back(event);
    }
}

/// A matrix that starts as zeros and is then trained was meant to.
bool isInitialisation(const Series& series, const Event& event) {
    return event.remark->kind == FindingKind::Zeros && event.column == 0 && series.columns.front().step == 0 &&
           event.row && rmsAt(series, *event.row, 0) == 0 && rmsAt(series, *event.row, series.columns.size() - 1) > 0;
}

void addRemarks(Series& series) {
    std::set<std::tuple<FindingKind, std::string_view, std::string_view>> noted;
    for (std::size_t number = 0; const Series::Column& column : series.columns) {
        const std::vector<Member>& members = *column.snapshot->members;
        std::vector<std::optional<std::size_t>> rowOfMember(members.size());
        for (std::size_t row = 0; row < series.rows.size(); ++row)
            if (const std::int32_t member = (*column.memberOfRow)[row]; member >= 0)
                rowOfMember[member] = row;
        for (const Remark& remark : column.snapshot->remarks) {
            const Member* member = remark.member ? &members[*remark.member] : nullptr;
            const Event event{number, remark.member ? rowOfMember[*remark.member] : std::nullopt,
                              std::shared_ptr<const Remark>(column.snapshot, &remark)};
            const bool isRepeatedNote = severityOf(remark.kind) == Severity::Note && member &&
                                        !noted.emplace(remark.kind, member->file, member->name).second;
            if (!isRepeatedNote && !isInitialisation(series, event))
                series.events.push_back(event);
        }
        ++number;
    }
}

} // namespace

void diagnose(Series& series) {
    addRemarks(series);
    addGrowth(series);
    for (std::size_t row = 0; row < series.rows.size(); ++row)
        if (series.rows[row].isFrozen && series.rows[row].member.role != Role::Data)
            series.events.push_back(
                eventAt(series, row, 0, FindingKind::Frozen, translated("it is the same in every checkpoint")));
    std::ranges::stable_sort(series.events, {},
                             [](const Event& event) { return std::pair(event.column, event.remark->kind); });
    for (const Event& event : series.events) {
        const Severity severity = severityOf(event.remark->kind);
        series.worst = std::max(series.worst, severity);
        if (!series.firstTrouble && severity >= Severity::Warning)
            series.firstTrouble = event;
    }
    if (!lossTroubleOf(series).empty())
        series.worst = std::max(series.worst, Severity::Warning);
    series.story = storyOf(series);
}

} // namespace loupe::training
