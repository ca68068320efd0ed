#include "engine/script/values/dict.h"

#include "engine/platform/text.h"
#include "engine/script/values/operators.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

[[noreturn]] void failMissing(const Value& key) {
    failAs("KeyError", "there is no key {}", elided(spellingOf(key), 200));
}

} // namespace

std::size_t Dict::Keys::operator()(const Value& key) const {
    return hashOf(key);
}

bool Dict::Keys::operator()(const Value& a, const Value& b) const {
    // The table also compares keys whose hashes differ, and == on tensors gives no truth.
    return stringOf(a) ? sameOrEqual(a, b) : identical(a, b) || (hashOf(a) == hashOf(b) && sameOrEqual(a, b));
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

const Value* Dict::findName(std::string_view name) const {
    const auto found = m_state.places.find(Name{name});
    if (found == m_state.places.end())
        return nullptr;
    const std::optional<Entry>& entry = m_state.entries[found->second];
    return entry ? &entry->second : nullptr;
}

const Value* Dict::findVariable(const Value& name, std::size_t& guess) const {
    if (guess < m_state.entries.size()) {
        const std::optional<Entry>& entry = m_state.entries[guess];
        const String* key = entry ? entry->first.as<String>() : nullptr;
        if (entry && key && key->bytes() == name.as<String>()->bytes())
            return &entry->second;
    }
    const auto found = m_state.places.find(name);
    if (found == m_state.places.end())
        return nullptr;
    guess = found->second;
    const std::optional<Entry>& entry = m_state.entries[guess];
    return entry ? &entry->second : nullptr;
}

void Dict::setVariable(const Value& name, const Value& value, std::size_t& guess) {
    if (!m_log || !findVariable(name, guess))
        return setItem(name, value);
    save(guess);
    if (std::optional<Entry>& entry = m_state.entries[guess])
        entry->second = value;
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
    auto& [entries, places] = m_log ? m_state : Journal::changing(*this, m_state);
    if (entries.size() == entries.capacity())
        requireItems(4 * std::ssize(entries));
    const auto [place, isNew] = places.try_emplace(key, entries.size());
    save(place->second);
    if (isNew)
        entries.emplace_back(Entry(key, value));
    else if (std::optional<Entry>& entry = entries[place->second])
        entry->second = value;
}

void Dict::removeItem(const Value& key) {
    auto& [entries, places] = m_log ? m_state : Journal::changing(*this, m_state);
    const auto found = places.find(key);
    if (found == places.end())
        failMissing(key);
    save(found->second);
    entries[found->second].reset();
    places.erase(found);
    if (entries.size() > 2 * places.size())
        closeGaps();
}

void Dict::closeGaps() {
    std::vector<std::size_t> newPlaces;
    newPlaces.reserve(m_state.entries.size());
    for (std::size_t present = 0; const auto& entry : m_state.entries) {
        save(newPlaces.size());
        newPlaces.push_back(entry ? present++ : present);
    }
    std::erase_if(m_state.entries, std::logical_not());
    for (auto& [key, place] : m_state.places)
        place = newPlaces[place];
}

std::shared_ptr<Dict> Dict::forVariables() {
    auto variables = make<Dict>();
    variables->m_log = std::make_unique<Log>();
    return variables;
}

void Dict::save(std::size_t place) {
    Changes* changes = m_log ? Journal::changesOf(*this) : nullptr;
    if (!changes)
        return;
    if (m_log->id != changes->id()) {
        const auto earlier = std::make_shared<Earlier>(Earlier{m_state.entries.size()});
        *m_log = {changes->id(), earlier.get(), {}};
        changes->add(
            [this, earlier, alive = weak_from_this()] {
                if (!alive.expired())
                    exchange(*earlier);
            },
            0);
    }
    if (const auto [saved, isFirst] = m_log->earlier->entries.try_emplace(place); isFirst) {
        saved->second = place < m_state.entries.size() ? m_state.entries[place] : std::nullopt;
        m_log->places.push_back(place);
        changes->count(128);
    }
}

void Dict::exchange(Earlier& earlier) {
    auto& [entries, places] = m_state;
    const std::size_t size = std::exchange(earlier.size, entries.size());
    for (auto& [place, other] : earlier.entries) {
        entries.resize(std::max(entries.size(), place + 1));
        entries[place].swap(other);
        if (other)
            places.erase(other->first);
    }
    for (const auto& changed : earlier.entries)
        if (const std::optional<Entry>& entry = entries[changed.first])
            places.emplace(entry->first, changed.first);
    entries.resize(size);
}

std::span<const std::size_t> Dict::placesChangedBy(const Changes& changes) const {
    return m_log->id == changes.id() ? m_log->places : std::span<const std::size_t>();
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
