#include "engine/training/series.h"

#include "engine/training/diagnosis.h"
#include "engine/training/optimizer_state.h"

#include <fmt/format.h>

#include <map>

namespace loupe::training {
namespace {

/// Counters, and the states of random generators, have no course to follow.
bool deservesRow(const Member& member) {
    const bool isCounter = member.shape.empty() && (member.name.ends_with("step") || member.name.ends_with("count"));
    return member.isInexact && !isCounter;
}

void addRows(Series& series) {
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> rowOf;
    std::map<const std::vector<Member>*, std::shared_ptr<std::vector<std::int32_t>>> places;
    for (Series::Column& column : series.columns) {
        const std::vector<Member>& members = *column.snapshot->members;
        std::shared_ptr<std::vector<std::int32_t>>& memberOfRow = places[&members];
        const bool isNew = !memberOfRow;
        column.memberOfRow = memberOfRow = isNew ? std::make_shared<std::vector<std::int32_t>>() : memberOfRow;
        for (std::int32_t number = 0; isNew && number < std::ssize(members); ++number) {
            const Member& member = members[number];
            if (!deservesRow(member))
                continue;
            const std::size_t row = rowOf.try_emplace({member.file, member.name}, series.rows.size()).first->second;
            if (row == series.rows.size())
                series.rows.push_back(
                    {member.name, member, member.role == Role::State || NumberedState::of(member.name)});
            memberOfRow->resize(series.rows.size(), -1);
            (*memberOfRow)[row] = number;
        }
    }
    for (const auto& [members, memberOfRow] : places)
        memberOfRow->resize(series.rows.size(), -1);
}

bool neverChanges(const Series& series, std::size_t row) {
    for (std::size_t column = 1; column < series.columns.size(); ++column)
        if (series.changeAt(row, column) != 0.0)
            return false;
    return series.columns.size() > 1;
}

/// A name that several files of a checkpoint have gets that of its file.
void tellNamesApart(std::vector<Series::Row>& rows) {
    std::map<std::string, int> counts;
    for (const Series::Row& row : rows)
        ++counts[row.name];
    for (Series::Row& row : rows)
        if (counts[row.name] > 1)
            row.name = fmt::format("{}/{}", row.member.file, row.name);
}

} // namespace

const Figures* Series::figuresAt(std::size_t row, std::size_t column) const {
    const std::int32_t member = (*columns[column].memberOfRow)[row];
    return member < 0 ? nullptr : &columns[column].snapshot->figures[member];
}

std::optional<double> Series::changeAt(std::size_t row, std::size_t column) const {
    const Figures* figures = figuresAt(row, column);
    return figures && columns[column].hasChanges ? figures->change : std::nullopt;
}

std::string Series::fileAt(std::size_t row, std::size_t column) const {
    return figuresAt(row, column) ? columns[column].snapshot->fileOf(rows[row].member).path : "";
}

const Remark* Series::unreadFileAt(std::size_t column) const {
    for (const Remark& remark : columns[column].snapshot->remarks)
        if (remark.kind == FindingKind::Unread && !remark.member)
            return &remark;
    return nullptr;
}

std::optional<std::string> Series::tensorOf(const Event& event) const {
    if (event.row && rows[*event.row].parameter)
        return rows[*event.row].name;
    const std::optional<std::size_t> member = event.remark->member;
    return member ? std::optional((*columns[event.column].snapshot->members)[*member].name) : std::nullopt;
}

Series seriesOf(std::string folder, std::vector<Series::Column> columns, std::vector<Progress> log) {
    Series series{.folder = std::move(folder), .columns = std::move(columns), .log = std::move(log)};
    const bool hasLog = !series.log.empty();
    for (const Snapshot* earlier = nullptr; Series::Column & column : series.columns) {
        column.hasChanges = earlier && earlier->identity == column.snapshot->earlierIdentity;
        earlier = column.snapshot.get();
        if (const Progress& progress = column.snapshot->progress; !hasLog && (progress.loss || progress.gradientNorm))
            series.log.push_back({column.step, progress.loss, progress.gradientNorm});
    }
    addRows(series);
    for (std::size_t row = 0; row < series.rows.size(); ++row)
        series.rows[row].isFrozen = !series.rows[row].isState && neverChanges(series, row);
    nameOptimizerState(series.rows, series.columns.empty() ? "" : series.columns.front().snapshot->modelType);
    tellNamesApart(series.rows);
    diagnose(series);
    return series;
}

} // namespace loupe::training
