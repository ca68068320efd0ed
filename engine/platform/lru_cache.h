#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace loupe {

/// Keeps the most recently used values within a total cost. Thread-safe; an evicted value lives while it is held.
template <typename Key, typename Value>
class LruCache {
public:
    explicit LruCache(std::int64_t capacity) : m_capacity(capacity) {}

    std::shared_ptr<const Value> find(const Key& key) {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_positions.find(key);
        if (found == m_positions.end())
            return nullptr;
        m_entries.splice(m_entries.begin(), m_entries, found->second);
        return found->second->value;
    }

    void insert(const Key& key, std::shared_ptr<const Value> value, std::int64_t cost) {
        const std::scoped_lock lock(m_mutex);
        remove(key);
        m_entries.push_front({key, std::move(value), cost});
        m_positions[key] = m_entries.begin();
        m_cost += cost;
        while (m_cost > m_capacity)
            remove(m_entries.back().key);
    }

    void erase(const Key& key) {
        const std::scoped_lock lock(m_mutex);
        remove(key);
    }

private:
    struct Entry {
        Key key;
        std::shared_ptr<const Value> value;
        std::int64_t cost;
    };

    void remove(const Key& key) {
        const auto found = m_positions.find(key);
        if (found == m_positions.end())
            return;
        m_cost -= found->second->cost;
        m_entries.erase(found->second);
        m_positions.erase(found);
    }

    std::mutex m_mutex;
    std::list<Entry> m_entries;
    std::map<Key, typename std::list<Entry>::iterator> m_positions;
    std::int64_t m_capacity;
    std::int64_t m_cost = 0;
};

} // namespace loupe
