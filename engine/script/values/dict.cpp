#include "engine/script/values/dict.h"

#include "engine/platform/text.h"
#include "engine/script/values/operators.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

[[noreturn]] void failMissing(const Value& key) {
    fail("there is no key {}", elided(spellingOf(key), 200));
}

} // namespace

std::size_t Dict::Keys::operator()(const Value& key) const {
    return hashOf(key);
}

bool Dict::Keys::operator()(const Value& a, const Value& b) const {
    return sameOrEqual(a, b);
}

Dict::Dict(const std::vector<Entry>& entries) {
    for (const auto& [key, value] : entries)
        setItem(key, value);
}

const Value* Dict::find(const Value& key) const {
    const auto found = m_state.places.find(key);
    if (found == m_state.places.end())
        return nullptr;
    const std::optional<Entry>& entry = m_state.entries[found->second];
    return entry ? &entry->second : nullptr;
}

std::vector<Dict::Entry> Dict::entries() const {
    std::vector<Entry> present;
    for (const auto& entry : m_state.entries)
        if (entry)
            present.push_back(*entry);
    return present;
}

std::string Dict::spelling() const {
    return spellContainer(*this, "{...}", [&] {
        std::string text;
        for (const auto& [key, value] : entries())
            appendText(text, fmt::format("{}{}: {}", text.empty() ? "" : ", ", spellingOf(key), spellingOf(value)));
        return "{" + text + "}";
    });
}

bool Dict::equals(const Value& other) const {
    const Descent descent;
    const Dict* dict = other.as<Dict>();
    return dict && dict->length() == length() && std::ranges::all_of(entries(), [&](const Entry& entry) {
               const Value* value = dict->find(entry.first);
               return value && sameOrEqual(*value, entry.second);
           });
}

void Dict::forEach(const Visitor& visit) {
    for (const Entry& entry : entries())
        if (!visit(entry.first))
            return;
}

Value Dict::item(const Value& key) {
    if (const Value* value = find(key))
        return *value;
    failMissing(key);
}

void Dict::setItem(const Value& key, const Value& value) {
    State& state = Journal::changing(*this, m_state);
    if (state.entries.size() == state.entries.capacity())
        requireItems(4 * std::ssize(state.entries));
    const auto [place, isNew] = state.places.try_emplace(key, state.entries.size());
    if (isNew)
        state.entries.emplace_back(Entry(key, value));
    else
        state.entries[place->second] = Entry(place->first, value);
}

void Dict::removeItem(const Value& key) {
    State& state = Journal::changing(*this, m_state);
    const auto found = state.places.find(key);
    if (found == state.places.end())
        failMissing(key);
    state.entries[found->second].reset();
    state.places.erase(found);
    if (state.entries.size() > 2 * state.places.size()) {
        const std::vector<Entry> present = entries();
        state = {};
        for (const Entry& entry : present)
            setItem(entry.first, entry.second);
    }
}

void Dict::declareHeld(ReachableMemory& reachable) const {
    for (const auto& entry : m_state.entries) {
        if (entry) {
            reachable.add(entry->first);
            reachable.add(entry->second);
        }
    }
}

void Record::declareHeld(ReachableMemory& reachable) const {
    for (const auto& field : m_fields)
        reachable.add(field.second);
}

std::string Record::spelling() const {
    std::string text;
    for (const auto& [name, value] : m_fields)
        text += fmt::format("{}'{}': {}", text.empty() ? "" : ", ", name, spellingOf(value));
    return "{" + text + "}";
}

std::optional<Value> Record::field(std::string_view name) const {
    const auto found = std::ranges::find(m_fields, name, &Fields::value_type::first);
    return found == m_fields.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Record::fieldNames() const {
    std::vector<std::string> names;
    names.reserve(m_fields.size());
    for (const auto& field : m_fields)
        names.emplace_back(field.first);
    return names;
}

Value Record::item(const Value& key) {
    if (auto value = field(textOf(key)))
        return *value;
    failMissing(key);
}

} // namespace loupe::script
