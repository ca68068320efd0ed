#pragma once

#include "engine/ops/views.h"
#include "engine/script/values/journal.h"

#include <array>

namespace loupe::script {

/// UTF-8, counted and indexed by character.
class String final : public Object {
public:
    explicit String(std::string bytes);

    const std::string& bytes() const { return m_bytes; }

    /// Only for one that nothing else can see, since a string never changes.
    void append(const String& more);

    std::string_view typeName() const override { return "str"; }
    std::string spelling() const override;
    std::string text() const override { return m_bytes; }
    bool isMadeAnew() const override { return true; }
    bool equals(const Value& other) const override;
    std::size_t hash() const override { return std::hash<std::string>()(m_bytes); }
    std::int64_t ownBytes() const override { return 128 + std::ssize(m_bytes) + 8 * std::ssize(m_starts); }
    std::optional<std::int64_t> length() const override;
    Value item(const Value& key) override;

private:
    void noteStarts(std::size_t from);
    std::string_view characterAt(std::int64_t position) const;

    std::string m_bytes;
    std::vector<std::size_t> m_starts; ///< Of each character and of the end. Empty for ASCII.
};

std::int64_t characterCount(std::string_view text);

class SliceValue final : public Object {
public:
    SliceValue(Value start, Value stop, Value step) : m_parts{std::move(start), std::move(stop), std::move(step)} {}

    /// Throws unless its parts are integers or None. np.linspace-like indices, such as 0:1:5j, have others.
    const ops::Slice& slice() const;
    std::string_view typeName() const override { return "slice"; }
    std::string spelling() const override;
    std::optional<Value> field(std::string_view name) const override;

private:
    std::array<Value, 3> m_parts;
    mutable std::optional<ops::Slice> m_slice;
};

/// The position that `key` names among `length` items, where a negative one counts from the end.
std::int64_t positionIn(std::int64_t length, const Value& key);

class Sequence : public Object {
public:
    const Values& items() const { return m_items; }

    bool equals(const Value& other) const override;
    std::optional<std::int64_t> length() const override { return std::ssize(m_items); }
    Value item(const Value& key) override;

    std::int64_t ownBytes() const override { return 128 + std::int64_t{sizeof(Value)} * std::ssize(m_items); }
    void declareHeld(ReachableMemory& reachable) const override;

    /// Another of its kind.
    virtual Value with(Values items) const = 0;

protected:
    explicit Sequence(Values items) : m_items(std::move(items)) {}

    Values m_items;
};

class List final : public Sequence {
public:
    explicit List(Values items = {}) : Sequence(std::move(items)) {}

    Values& edit() { return Journal::changing(*this, m_items); }

    std::string_view typeName() const override { return "list"; }
    std::string spelling() const override;
    std::size_t hash() const override { failAs("TypeError", "a list cannot be a key; use a tuple"); }
    void setItem(const Value& key, const Value& value) override;
    void removeItem(const Value& key) override;
    Value with(Values items) const override { return make<List>(std::move(items)); }
};

class Tuple final : public Sequence {
public:
    explicit Tuple(Values items = {}, std::string label = {}, std::vector<std::string_view> fields = {})
        : Sequence(std::move(items)), m_label(std::move(label)), m_fields(std::move(fields)) {}

    std::string_view typeName() const override { return "tuple"; }
    std::string spelling() const override;
    std::size_t hash() const override;
    std::optional<Value> field(std::string_view name) const override;
    Value with(Values items) const override { return make<Tuple>(std::move(items), m_fields.empty() ? m_label : ""); }

private:
    std::string m_label; ///< Such as "torch.Size".
    std::vector<std::string_view> m_fields;
};

template <typename Items>
Values valuesOf(const Items& items) {
    Values values(items.begin(), items.end()); // In braces, two pointers would be taken for two truths.
    return values;
}

class RangeValue final : public Object {
public:
    RangeValue(std::int64_t start, std::int64_t stop, std::int64_t step);

    std::string_view typeName() const override { return "range"; }
    std::string spelling() const override;
    std::optional<std::int64_t> length() const override { return m_length; }
    Value item(const Value& key) override;
    std::int64_t at(std::int64_t position) const { return m_start + position * m_step; }

private:
    std::int64_t m_start;
    std::int64_t m_stop;
    std::int64_t m_step;
    std::int64_t m_length;
};

} // namespace loupe::script
