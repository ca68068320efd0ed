#include "engine/training/story.h"

#include "engine/platform/text.h"
#include "engine/platform/translation.h"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

namespace loupe::training {
namespace {

bool isAlarm(const Series::Event& event) {
    return severityOf(event.remark->kind) >= Severity::Warning;
}

/// A weight and its state are one subject.
std::optional<std::size_t> subjectOf(const Series& series, const Series::Event& event) {
    return event.row ? series.rows[*event.row].parameter.value_or(*event.row) : event.row;
}

std::string nameOfState(const std::string& key) {
    if (key == "exp_avg_sq" || key == "nu" || key == "square_avg")
        return translated("second moment");
    if (key == "exp_avg" || key == "mu")
        return translated("first moment");
    return key == "momentum_buffer" || key == "trace" ? translated("momentum") : printable(key);
}

std::string growthClause(const Series& series, std::size_t row, std::size_t column, const std::string& who) {
    const Figures* before = series.figuresAt(row, column - 1);
    const Figures* now = series.figuresAt(row, column);
    const double factor = before && now && before->rms > 0 ? now->rms / before->rms : 0;
    const std::int64_t step = series.columns[column].step;
    if (factor < 5)
        return phrase("{} has grown far beyond its first size by step {}", who, step);
    return factor >= 8 && factor <= 12
               ? phrase("{} grows tenfold from step {}", who, step)
               : phrase("{} grows {}-fold from step {}", who,
                        factor < 1e9 ? grouped(std::llround(factor)) : fmt::format("{:.1e}", factor), step);
}

std::string clauseOf(const Series& series, const Series::Event& event, const std::string& who) {
    const std::int64_t step = series.columns[event.column].step;
    switch (event.remark->kind) {
    case FindingKind::Nan: return phrase("{} is NaN from step {}", who, step);
    case FindingKind::Infinity: return phrase("{} overflows at step {}", who, step);
    case FindingKind::Magnitude: return phrase("{} is impossibly large at step {}", who, step);
    case FindingKind::Scale: return phrase("{} is out of scale with other layers at step {}", who, step);
    case FindingKind::Growth: return growthClause(series, event.row.value_or(0), event.column, who);
    case FindingKind::Unread: return phrase("{} cannot be read at step {}: {}", who, step, event.remark->message);
    default: return phrase("{} goes wrong at step {}: {}", who, step, event.remark->message);
    }
}

/// Of each stage on the way to NaN, only the first sign is told.
std::string courseOf(const Series& series, const Series::Event& first) {
    const std::optional<std::size_t> subject = subjectOf(series, first);
    if (!subject)
        return clauseOf(series, first, printable(series.tensorOf(first).value_or(first.remark->path))) + '.';
    const std::string name = printable(series.rows[*subject].name);
    std::vector<std::string> clauses;
    std::set<std::pair<bool, bool>> told;
    for (const Series::Event& event : series.events) {
        if (!isAlarm(event) || subjectOf(series, event) != subject)
            continue;
        const bool isOfState = event.row != subject;
        const bool isNonFinite = event.remark->kind <= FindingKind::Infinity;
        if (told.contains({false, true}) || (isOfState && !isNonFinite && !clauses.empty()) ||
            !told.emplace(isOfState, isNonFinite).second)
            continue;
        const std::string state = nameOfState(series.rows[event.row.value_or(0)].stateKey);
        clauses.push_back(clauseOf(series, event,
                                   clauses.empty() ? (isOfState ? phrase("The {} of {}", state, name) : name)
                                                   : (isOfState ? phrase("its {}", state) : translated("it"))));
    }
    return fmt::format("{}.", fmt::join(clauses, "; "));
}

std::string othersOf(const Series& series, const Series::Event& first) {
    std::set<std::size_t> atOnce;
    std::set<std::size_t> all;
    std::size_t lastJoined = first.column;
    for (const Series::Event& event : series.events) {
        const std::optional<std::size_t> subject = subjectOf(series, event);
        if (!subject || !isAlarm(event) || subject == subjectOf(series, first) || !all.insert(*subject).second)
            continue;
        lastJoined = event.column;
        if (event.column == first.column)
            atOnce.insert(*subject);
    }
    const auto others = [](std::size_t count) {
        return count == 1 ? translated("1 other tensor")
                          : phrase("{} other tensors", grouped(static_cast<std::int64_t>(count)));
    };
    if (!atOnce.empty())
        return phrase("Step {} also shows trouble in {}, so it may have begun elsewhere.",
                      series.columns[first.column].step, others(atOnce.size()));
    return all.empty()
               ? ""
               : phrase("By step {}, the trouble has reached {}.", series.columns[lastJoined].step, others(all.size()));
}

/// A NaN reaches every weight within a step or two, and then none of them is more to blame than another.
std::vector<std::string> collapseOf(const Series& series, const Series::Event& first) {
    std::set<std::optional<std::size_t>> lost;
    for (const Series::Event& event : series.events)
        if (event.column == first.column && event.remark->kind == FindingKind::Nan && event.row &&
            !series.rows[*event.row].isState)
            lost.insert(event.row);
    if (lost.size() < 2)
        return {};
    std::vector<std::string> sentences = {
        phrase("{} tensors are NaN at once at step {}, so the checkpoints do not tell which was first.",
               grouped(std::ssize(lost)), series.columns[first.column].step)};
    std::pair<double, std::size_t> most;
    for (std::size_t row = 0; first.column > 0 && row < series.rows.size(); ++row)
        if (const std::optional<double> change = series.changeAt(row, first.column - 1);
            change && std::isfinite(*change) && series.rows[row].member.role >= Role::Matrix)
            most = std::max(most, {*change, row});
    if (most.first > 0)
        sentences.push_back(phrase("At step {}, {} had changed most, by {:.0f} %.",
                                   series.columns[first.column - 1].step, printable(series.rows[most.second].name),
                                   100 * most.first));
    return sentences;
}

/// Other than what the story begins with.
std::string unreadOf(const Series& series, const Series::Event& first) {
    std::set<std::int64_t> steps;
    for (const Series::Event& event : series.events)
        if (event.remark->kind == FindingKind::Unread)
            steps.insert(series.columns[event.column].step);
    if (first.remark->kind == FindingKind::Unread)
        steps.erase(series.columns[first.column].step);
    if (steps.size() < 2)
        return steps.empty() ? "" : phrase("Step {} was not wholly read.", *steps.begin());
    return phrase("{} checkpoints were not wholly read, from step {}.", steps.size(), *steps.begin());
}

} // namespace

std::string lossTroubleOf(const Series& series) {
    const Progress* first = nullptr;
    const Progress* lowest = nullptr;
    const Progress* last = nullptr;
    for (const Progress& entry : series.log) {
        if (!entry.loss)
            continue;
        if (!std::isfinite(*entry.loss))
            return phrase("The loss is first {} at step {}.", std::isnan(*entry.loss) ? "NaN" : "∞",
                          entry.step.value_or(0));
        first = first ? first : &entry;
        lowest = lowest && lowest->loss < entry.loss ? lowest : &entry;
        last = &entry;
    }
    if (!last || first->loss <= 0.0 || last->loss < 2 * first->loss.value_or(0))
        return {};
    return phrase("The loss rises from {:.3g} at step {} to {:.3g} at step {}.", lowest->loss.value_or(0),
                  lowest->step.value_or(0), last->loss.value_or(0), last->step.value_or(0));
}

std::string storyOf(const Series& series) {
    if (series.columns.empty())
        return {};
    std::vector<std::string> sentences;
    if (const std::optional<Series::Event>& first = series.firstTrouble) {
        sentences = collapseOf(series, *first);
        if (sentences.empty())
            sentences = {courseOf(series, *first), othersOf(series, *first)};
        sentences.push_back(unreadOf(series, *first));
    } else if (series.columns.size() == 1) {
        sentences = {phrase("No tensor is wrong at step {}, the only checkpoint.", series.columns.front().step)};
    } else {
        sentences = {phrase("No tensor goes wrong in {} checkpoints, from step {} to {}.",
                            grouped(std::ssize(series.columns)), series.columns.front().step,
                            series.columns.back().step)};
    }
    sentences.push_back(lossTroubleOf(series));
    std::erase(sentences, "");
    return fmt::to_string(fmt::join(sentences, " "));
}

} // namespace loupe::training
