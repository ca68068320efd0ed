#pragma once

#include "engine/script/values/journal.h"

#include <span>
#include <unordered_map>

namespace loupe::script {

/// Keeps the order in which keys came. It is also JavaScript's object, and holds the variables.
class Dict final : public Object {
public:
    using Entry = std::pair<Value, Value>;

    Dict() = default;
    explicit Dict(const std::vector<Entry>& entries);

    /// Its keys must be names. A journal saves only the entries that change, where it saves any other dict whole.
    static std::shared_ptr<Dict> forVariables();

    /// Null if there is no such key. Good until the next change.
    const Value* find(const Value& key) const;
    const Value* findName(std::string_view name) const;

    /// For a key that is a string. `guess` is where it may be, and becomes where it is. Any guess is safe.
    const Value* findVariable(const Value& name, std::size_t& guess) const;
    void setVariable(const Value& name, const Value& value, std::size_t& guess);

    std::vector<Entry> entries() const;

    /// The entries by their places, with gaps where some were removed.
    const std::vector<std::optional<Entry>>& byPlace() const { return m_state.entries; }

    /// Of the variables, just after those changes were made. A place may be beyond the last entry.
    std::span<const std::size_t> placesChangedBy(const Changes& changes) const;

    std::string_view typeName() const override { return "dict"; }
    std::string spelling() const override;
    bool equals(const Value& other) const override;
    std::size_t hash() const override { failAs("TypeError", "a dict cannot be a key"); }
    std::optional<std::int64_t> length() const override { return std::ssize(m_state.places); }
    void forEach(const Visitor& visit) override;
    Value item(const Value& key) override;
    void setItem(const Value& key, const Value& value) override;
    void removeItem(const Value& key) override;
    std::int64_t ownBytes() const override { return 128 * (1 + std::ssize(m_state.entries)); }
    void declareHeld(ReachableMemory& reachable) const override;

private:
    struct Name {
        std::string_view text;
    };
    struct Keys {
        using is_transparent = void; // NOLINT(readability-identifier-naming): the standard library asks for it.

        std::size_t operator()(Name key) const { return std::hash<std::string_view>()(key.text); }
        bool operator()(Name a, const Value& b) const { return stringOf(b) && *stringOf(b) == a.text; }
        bool operator()(const Value& a, Name b) const { return (*this)(b, a); }
        std::size_t operator()(const Value& key) const;
        bool operator()(const Value& a, const Value& b) const;
    };

    struct State {
        std::vector<std::optional<Entry>> entries; ///< With gaps, so that removing one moves no other.
        std::unordered_map<Value, std::size_t, Keys, Keys> places;
    };

    /// What the places that a statement changed held before it.
    struct Earlier {
        std::size_t size;
        std::unordered_map<std::size_t, std::optional<Entry>> entries = {};
    };

    /// The latest changes to the variables.
    struct Log {
        std::uint64_t id = 0;
        Earlier* earlier = nullptr; ///< Good while their journal lives.
        std::vector<std::size_t> places;
    };

    /// Call it before the entry at `place` changes.
    void save(std::size_t place);
    void exchange(Earlier& earlier);
    void closeGaps();

    State m_state;
    std::unique_ptr<Log> m_log; ///< Only for the variables.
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
