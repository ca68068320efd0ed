#include "engine/training/optimizer_state.h"

#include "engine/platform/text.h"
#include "engine/training/digits.h"
#include "engine/training/module_order.h"

#include <fmt/format.h>

#include <charconv>
#include <functional>
#include <map>

namespace loupe::training {
namespace {

using Rows = std::vector<Series::Row>;

/// Buffers and averaged copies are saved with the parameters, and have no state.
bool mayBeParameter(const Series::Row& row) {
    const std::string name = '.' + lowered(row.member.file + '.' + row.name);
    const auto mentions = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    return !row.isState && !row.member.isTiedToEarlier &&
           std::ranges::none_of(std::initializer_list<std::string_view>{".running_mean", ".running_var", ".inv_freq",
                                                                        ".ema.", "_ema.", ".ema_"},
                                mentions);
}

void settle(Rows& rows, std::size_t state, std::size_t parameter, std::string_view key) {
    rows[state].parameter = parameter;
    rows[state].stateKey = key;
    rows[state].name = fmt::format("{}.{}", rows[parameter].name, rows[state].stateKey);
}

/// The parameters, by their names with any number of the first parts left out.
class ParameterNames {
public:
    explicit ParameterNames(const Rows& rows) {
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const std::string_view name = rows[row].member.name;
            for (std::size_t start = 0, dot = 0; mayBeParameter(rows[row]) && dot != std::string_view::npos;
                 start = dot + 1) {
                m_rows[name.substr(start)].push_back(row);
                dot = name.find('.', start);
            }
        }
    }

    std::optional<std::size_t> only(std::string_view name) const {
        const auto found = m_rows.find(name);
        return found != m_rows.end() && found->second.size() == 1 ? std::optional(found->second.front()) : std::nullopt;
    }

private:
    std::map<std::string_view, std::vector<std::size_t>> m_rows;
};

/// A distributed checkpoint has "optimizer.state.NAME.exp_avg", and Optax "opt_state.0.mu.NAME".
void settleByName(Rows& rows, std::size_t state, const ParameterNames& names) {
    const std::string_view name = rows[state].member.name;
    const std::size_t lastDot = name.rfind('.');
    for (std::size_t start = 0, dot = 0; (dot = name.find('.', start)) != std::string_view::npos; start = dot + 1) {
        const std::string_view part = name.substr(start, dot - start);
        const bool keyIsLast = part == "state" && dot < lastDot;
        if (const auto parameter =
                names.only(keyIsLast ? name.substr(dot + 1, lastDot - dot - 1) : name.substr(dot + 1));
            parameter && (keyIsLast || rows[*parameter].member.shape == rows[state].member.shape))
            return settle(rows, state, *parameter, keyIsLast ? name.substr(lastDot + 1) : part);
    }
}

/// One optimizer's numbers follow the model's order within each group, without the frozen parameters.
class Numbering {
public:
    Numbering(Rows& rows, std::string_view modelType) : m_rows(rows), m_modelType(modelType) {}

    void add(std::size_t row, const NumberedState& state) {
        Entry& entry = m_entries[state.number];
        entry.rows.emplace_back(row, state.key);
        entry.group = m_rows[row].member.group;
        if (const Shape& shape = m_rows[row].member.shape; elementCount(shape) > entry.elements) {
            entry.shape = shape; // The others are scalars, or the scales of an 8-bit optimizer.
            entry.elements = elementCount(shape);
        }
    }

    void settleAll() {
        std::map<Shape, std::vector<Entry*>> entriesByShape;
        for (auto& [number, entry] : m_entries)
            entriesByShape[entry.shape].push_back(&entry);
        std::map<Shape, std::vector<std::size_t>> parametersByShape;
        for (std::size_t row = 0; row < m_rows.size(); ++row)
            if (mayBeParameter(m_rows[row]))
                parametersByShape[m_rows[row].member.shape].push_back(row);
        for (const auto& [shape, entries] : entriesByShape)
            pair(entries, parametersByShape[shape]);
        const bool keepsOrder = pairsKeepOrder();
        for (const auto& [number, entry] : m_entries) {
            for (const auto& [row, key] : entry.rows) {
                if (entry.parameter && (keepsOrder || entry.candidates->size() == 1))
                    settle(m_rows, row, *entry.parameter, key);
                else
                    m_rows[row].candidates = entry.candidates;
            }
        }
    }

private:
    struct Entry {
        std::vector<std::pair<std::size_t, std::string_view>> rows; ///< With their keys.
        Shape shape;
        std::int64_t elements = -1;
        std::int64_t group = 0;
        std::optional<std::size_t> parameter;
        std::shared_ptr<const std::vector<std::size_t>> candidates;
    };

    std::optional<ModulePlace> placeOf(std::size_t row) const {
        const Member& member = m_rows[row].member;
        return member.isInModelOrder ? ModulePlace{0, 0, static_cast<std::int64_t>(row)}
                                     : placeInModel(m_modelType, member.name);
    }

    /// False if their order is not known.
    bool sortAsInModel(std::vector<std::size_t>& parameters) const {
        const auto place = [&](std::size_t row) { return placeOf(row); };
        if (std::ranges::all_of(parameters, [&](std::size_t row) { return place(row).has_value(); })) {
            std::ranges::sort(parameters, {}, place);
            return true;
        }
        std::ranges::sort(parameters, naturalLess,
                          [&](std::size_t row) -> std::string_view { return m_rows[row].name; });
        return std::ranges::all_of(parameters, [&](std::size_t row) { // Then one in each layer.
            return withoutDigits(m_rows[row].name) == withoutDigits(m_rows[parameters.front()].name);
        });
    }

    void pair(const std::vector<Entry*>& entries, std::vector<std::size_t> parameters) const {
        const auto isTrained = [&](std::size_t row) { return !m_rows[row].isFrozen; };
        if (std::ranges::count_if(parameters, isTrained) == std::ssize(entries))
            std::erase_if(parameters, std::not_fn(isTrained));
        const bool isSettled =
            sortAsInModel(parameters) && parameters.size() == entries.size() &&
            std::ranges::count(entries, entries.front()->group, &Entry::group) == std::ssize(entries);
        const auto candidates = std::make_shared<const std::vector<std::size_t>>(parameters);
        for (std::size_t place = 0; place < entries.size(); ++place) {
            entries[place]->candidates = candidates;
            if (isSettled)
                entries[place]->parameter = parameters[place];
        }
    }

    /// They do not if the script has sorted its parameters in a way of its own.
    bool pairsKeepOrder() const {
        std::map<std::int64_t, ModulePlace> latest;
        for (const auto& [number, entry] : m_entries) {
            if (const std::optional<ModulePlace> place = entry.parameter ? placeOf(*entry.parameter) : std::nullopt) {
                if (latest.contains(entry.group) && *place < latest[entry.group])
                    return false;
                latest[entry.group] = *place;
            }
        }
        return true;
    }

    Rows& m_rows;
    std::string_view m_modelType;
    std::map<std::int64_t, Entry> m_entries;
};

} // namespace

std::optional<NumberedState> NumberedState::of(std::string_view name) {
    constexpr std::string_view mark = "state.";
    const std::size_t start = name.rfind(mark);
    if (start == std::string_view::npos || (start > 0 && name[start - 1] != '.'))
        return std::nullopt;
    NumberedState state{name.substr(0, start)};
    const std::string_view rest = name.substr(start + mark.size());
    const std::size_t length = std::from_chars(rest.data(), rest.data() + rest.size(), state.number).ptr - rest.data();
    if (length == 0 || !rest.substr(length).starts_with('.'))
        return std::nullopt;
    state.key = rest.substr(length + 1);
    return state;
}

void nameOptimizerState(Rows& rows, std::string_view modelType) {
    const ParameterNames names(rows);
    std::map<std::pair<std::string_view, std::string_view>, Numbering> optimizers;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const Member& member = rows[row].member;
        const std::optional<NumberedState> state = NumberedState::of(member.name);
        if (const auto given = names.only(member.parameter); state && given)
            settle(rows, row, *given, state->key);
        else if (state)
            optimizers.try_emplace({member.file, state->optimizer}, rows, modelType).first->second.add(row, *state);
        else if (rows[row].isState)
            settleByName(rows, row, names);
    }
    for (auto& [name, numbering] : optimizers)
        numbering.settleAll();
}

} // namespace loupe::training
