#include "engine/script/values/sequences.h"

#include "engine/platform/checked.h"
#include "engine/script/values/operators.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

bool startsCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

std::vector<std::int64_t> positionsIn(std::int64_t length, const ops::Slice& slice) {
    const auto [first, count] = slice.within(length);
    std::vector<std::int64_t> positions(count);
    for (std::int64_t number = 0; number < count; ++number)
        positions[number] = first + number * slice.step;
    return positions;
}

std::string listed(const Values& items) {
    std::string text;
    for (const Value& item : items)
        appendText(text, (&item == items.data() ? "" : ", ") + spellingOf(item));
    return text;
}

} // namespace

std::int64_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, startsCharacter);
}

String::String(std::string bytes) : m_bytes(std::move(bytes)) {
    noteStarts(0);
}

void String::noteStarts(std::size_t from) {
    const std::string_view rest = std::string_view(m_bytes).substr(from);
    if (m_starts.empty() && characterCount(rest) == std::ssize(rest))
        return;
    for (std::size_t at = m_starts.empty() ? 0 : from + 1; at <= m_bytes.size(); ++at)
        if (startsCharacter(m_bytes[at]))
            m_starts.push_back(at);
}

void String::append(const String& more) {
    const std::size_t end = m_bytes.size();
    appendText(m_bytes, more.m_bytes);
    noteStarts(end);
}

std::string String::spelling() const {
    return quotedString(m_bytes);
}

bool String::equals(const Value& other) const {
    return stringOf(other) && *stringOf(other) == m_bytes;
}

std::optional<std::int64_t> String::length() const {
    return m_starts.empty() ? std::ssize(m_bytes) : std::ssize(m_starts) - 1;
}

std::string_view String::characterAt(std::int64_t position) const {
    const std::string_view all = m_bytes;
    return m_starts.empty() ? all.substr(position, 1)
                            : all.substr(m_starts[position], m_starts[position + 1] - m_starts[position]);
}

Value String::item(const Value& key) {
    const std::int64_t characters = length().value_or(0);
    const SliceValue* range = key.as<SliceValue>();
    if (!range)
        return characterAt(positionIn(characters, key));
    std::string part;
    for (const std::int64_t position : positionsIn(characters, range->slice()))
        part += characterAt(position);
    return part;
}

const ops::Slice& SliceValue::slice() const {
    const auto part = [&](int number) {
        return m_parts[number].isNone() ? std::nullopt : std::optional(integerOf(m_parts[number]));
    };
    return m_slice ? *m_slice : m_slice.emplace(ops::Slice{part(0), part(1), part(2).value_or(1)});
}

std::string SliceValue::spelling() const {
    return fmt::format("slice({})", listed(Values(m_parts.begin(), m_parts.end())));
}

std::optional<Value> SliceValue::field(std::string_view name) const {
    const int number = name == "start" ? 0 : name == "stop" ? 1 : 2;
    return number < 2 || name == "step" ? std::optional(m_parts[number]) : std::nullopt;
}

std::int64_t positionIn(std::int64_t length, const Value& key) {
    const std::int64_t position = integerOf(key);
    if (position < -length || position >= length)
        failAs("IndexError", "index {} is out of range for length {}", position, length);
    return position < 0 ? position + length : position;
}

void Sequence::declareHeld(ReachableMemory& reachable) const {
    for (const Value& item : m_items)
        reachable.add(item);
}

bool Sequence::equals(const Value& other) const {
    const Descent descent;
    return other.typeName() == typeName() && std::ranges::equal(m_items, other.as<Sequence>()->items(), sameOrEqual);
}

Value Sequence::item(const Value& key) {
    const SliceValue* range = key.as<SliceValue>();
    if (!range)
        return m_items[positionIn(std::ssize(m_items), key)];
    Values part;
    for (const std::int64_t position : positionsIn(std::ssize(m_items), range->slice()))
        part.push_back(m_items[position]);
    return with(std::move(part));
}

std::string List::spelling() const {
    return spellContainer(*this, "[...]", [&] { return '[' + listed(m_items) + ']'; });
}

void List::setItem(const Value& key, const Value& value) {
    const SliceValue* range = key.as<SliceValue>();
    if (!range) {
        edit()[positionIn(std::ssize(m_items), key)] = value;
        return;
    }
    const Values replacements = itemsOf(value);
    const auto [first, count] = range->slice().within(std::ssize(m_items));
    Values& items = edit();
    if (range->slice().step == 1) {
        items.insert(items.erase(items.begin() + first, items.begin() + first + count), replacements.begin(),
                     replacements.end());
        return;
    }
    if (count != std::ssize(replacements))
        fail("{} values cannot replace the {} of a slice with a step", replacements.size(), count);
    for (std::int64_t number = 0; number < count; ++number)
        items[first + number * range->slice().step] = replacements[number];
}

void List::removeItem(const Value& key) {
    const SliceValue* range = key.as<SliceValue>();
    Values& items = edit();
    if (!range) {
        items.erase(items.begin() + positionIn(std::ssize(items), key));
        return;
    }
    std::vector<bool> removed(items.size());
    for (const std::int64_t position : positionsIn(std::ssize(items), range->slice()))
        removed[position] = true;
    std::erase_if(items, [&](const Value& item) { return removed[&item - items.data()]; });
}

std::string Tuple::spelling() const {
    const Descent descent;
    if (m_label.empty())
        return fmt::format("({}{})", listed(m_items), m_items.size() == 1 ? "," : "");
    if (m_fields.empty())
        return fmt::format("{}([{}])", m_label, listed(m_items));
    std::string text = m_label + "(";
    for (std::size_t at = 0; at < m_fields.size(); ++at)
        text += fmt::format("{}\n{}={}", at > 0 ? "," : "", m_fields[at], spellingOf(m_items[at]));
    return text + ")";
}

std::size_t Tuple::hash() const {
    const Descent descent;
    std::size_t combined = m_items.size();
    for (const Value& item : m_items)
        combined = combined * 1'000'003 + hashOf(item);
    return combined;
}

std::optional<Value> Tuple::field(std::string_view name) const {
    const auto found = std::ranges::find(m_fields, name);
    return found == m_fields.end() ? std::nullopt : std::optional(m_items[found - m_fields.begin()]);
}

RangeValue::RangeValue(std::int64_t start, std::int64_t stop, std::int64_t step)
    : m_start(start), m_stop(stop), m_step(step) {
    if (step == 0)
        fail("the step of a range cannot be zero");
    const std::int64_t distance = (checkedMagnitude(stop) - checkedMagnitude(start)) * (step < 0 ? -1 : 1);
    m_length = distance > 0 ? divideRoundingUp(distance, std::abs(checkedMagnitude(step))) : 0;
}

std::string RangeValue::spelling() const {
    return m_step == 1 ? fmt::format("range({}, {})", m_start, m_stop)
                       : fmt::format("range({}, {}, {})", m_start, m_stop, m_step);
}

Value RangeValue::item(const Value& key) {
    const SliceValue* range = key.as<SliceValue>();
    if (!range)
        return at(positionIn(m_length, key));
    const auto [first, count] = range->slice().within(m_length);
    const std::int64_t start = m_start + first * m_step;
    const std::int64_t step = checkedMultiply(m_step, range->slice().step);
    return make<RangeValue>(start, checkedAdd(start, checkedMultiply(count, step)), step);
}

} // namespace loupe::script
