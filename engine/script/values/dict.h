#pragma once

#include "engine/script/values/journal.h"

#include <unordered_map>

namespace loupe::script {

/// Keeps the order in which keys came. It is also JavaScript's object, and holds the variables.
class Dict final : public Object {
public:
    using Entry = std::pair<Value, Value>;

    Dict() = default;
    explicit Dict(const std::vector<Entry>& entries);

    /// Null if there is no such key. Good until the next change.
    const Value* find(const Value& key) const;
    std::vector<Entry> entries() const;

    std::string_view typeName() const override { return "dict"; }
    std::string spelling() const override;
    bool equals(const Value& other) const override;
    std::size_t hash() const override { fail("a dict cannot be a key"); }
    std::optional<std::int64_t> length() const override { return std::ssize(m_state.places); }
    void forEach(const Visitor& visit) override;
    Value item(const Value& key) override;
    void setItem(const Value& key, const Value& value) override;
    void removeItem(const Value& key) override;
    std::int64_t ownBytes() const override { return 128 * (1 + std::ssize(m_state.entries)); }
    void declareHeld(ReachableMemory& reachable) const override;

private:
    struct Keys {
        std::size_t operator()(const Value& key) const;
        bool operator()(const Value& a, const Value& b) const;
    };

    struct State {
        std::vector<std::optional<Entry>> entries; ///< With gaps, so that removing one moves no other.
        std::unordered_map<Value, std::size_t, Keys, Keys> places;
    };

    State m_state;
};

/// Named results, such as those of tf.memory().
class Record final : public Object {
public:
    using Fields = std::vector<std::pair<std::string_view, Value>>;

    explicit Record(Fields fields) : m_fields(std::move(fields)) {}

    const Fields& fields() const { return m_fields; }

    std::string_view typeName() const override { return "Result"; }
    std::string spelling() const override;
    std::optional<Value> field(std::string_view name) const override;
    std::vector<std::string> fieldNames() const override;
    Value item(const Value& key) override;
    void declareHeld(ReachableMemory& reachable) const override;

private:
    Fields m_fields;
};

} // namespace loupe::script
