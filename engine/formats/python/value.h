#pragma once

#include "engine/formats/python/opcodes.h"
#include "engine/tensor/layout.h"
#include "engine/tensor/sources/source.h"

#include <deque>
#include <variant>

/// Python values as inert data. What a pickle would call is only recorded, and nothing is ever run.
namespace loupe::python {

struct Text;
struct Sequence;
struct Object;
struct Global;
struct Persistent;

/// Whatever is not a number lives in a Heap, so values may be shared, cyclic and nested to any depth.
using Value = std::variant<std::monostate, bool, std::int64_t, double, Text*, Sequence*, Object*, Global*, Persistent*>;

struct Text {
    enum class Kind : std::uint8_t { String, Bytes, HugeInteger };

    Kind kind;
    std::string start;    ///< All of it, unless `whole` is set.
    SourcePtr whole = {}; ///< A long text, such as the data of a NumPy array, stays in the file.
    Op madeBy = Op::BinUnicode;

    /// Whether `whole` is a line of protocol 0, with its escapes. `start` never has them.
    bool isEscaped() const { return madeBy == Op::Unicode || madeBy == Op::String; }
    std::int64_t size() const { return whole ? whole->size() : std::ssize(start); }
    SourcePtr source() const { return whole ? whole : memorySource(start); }
};

/// A tuple, a list or a set.
struct Sequence {
    std::vector<Value> items;
    bool isTuple = false;
    Op madeBy = Op::List;
};

/// A dict, or the result of a call together with what was then put into it.
struct Object {
    Value callable; ///< None for a dict.
    Value arguments;
    Value state;
    std::vector<Value> items;
    std::vector<std::pair<Value, Value>> entries;
    Op madeBy = Op::Reduce;
};

struct Global {
    std::string name; ///< "module.attribute"
    std::size_t moduleBytes = name.rfind('.');
};

/// A reference to something outside the pickle.
struct Persistent {
    Value id;
};

class Heap {
public:
    template <typename T>
    T* make(T node) {
        return &std::get<std::deque<T>>(m_nodes).emplace_back(std::move(node));
    }

    std::deque<Persistent>& persistents() { return std::get<std::deque<Persistent>>(m_nodes); }

private:
    std::tuple<std::deque<Text>, std::deque<Sequence>, std::deque<Object>, std::deque<Global>, std::deque<Persistent>>
        m_nodes;
};

/// The node, or null if the value is of another kind.
template <typename T>
T* as(const Value& value) {
    T* const* node = std::get_if<T*>(&value);
    return node ? *node : nullptr;
}

inline bool isNone(const Value& value) {
    return std::holds_alternative<std::monostate>(value);
}

// Lenient accessors, which give nothing for a value of another kind.
std::string_view textOf(const Value& value);
std::span<const Value> itemsOf(const Value& value);
bool isTrue(const Value& value);
Value entryOf(const Value& dict, std::string_view key);

/// The name of a global, or of the function or class that made an object.
std::string_view nameOf(const Value& value);

// Strict accessors, which throw. `what` names the value in the message.
Value requireItem(const Value& sequence, std::size_t position, std::string_view what);
std::int64_t requireInteger(const Value& value, std::string_view what);
Shape requireIntegers(const Value& value, std::string_view what);

/// Python's spelling of a value, cut off after some hundred characters.
std::string spell(const Value& value);

} // namespace loupe::python
