#pragma once

#include "engine/platform/error.h"
#include "engine/script/language.h"

#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace loupe::script {

class ReachableMemory;
class Object;

struct None {};
struct Dots {};
using Complex = std::complex<double>;

/// What a variable holds. Numbers are held directly, and everything else by reference.
class Value {
public:
    Value() = default;
    Value(Dots dots) : m_held(dots) {}
    Value(bool truth) : m_held(truth) {}
    Value(int number) : m_held(std::int64_t{number}) {}
    // Which of these is int64_t, and which ptrdiff_t, depends on the system.
    Value(long number) : m_held(std::int64_t{number}) {}
    Value(long long number) : m_held(std::int64_t{number}) {}
    Value(double number) : m_held(number) {}
    Value(Complex number) : m_held(number) {}
    Value(std::string text);
    Value(std::string_view text) : Value(std::string(text)) {}
    Value(const char* text) : Value(std::string(text)) {}
    template <std::derived_from<Object> T>
    Value(std::shared_ptr<T> object) : m_held(std::shared_ptr<Object>(std::move(object))) {}

    Object* object() const {
        const auto* pointer = std::get_if<std::shared_ptr<Object>>(&m_held);
        return pointer ? pointer->get() : nullptr;
    }

    /// Null if the value is of another kind.
    template <typename T>
    auto* as() const {
        if constexpr (!std::derived_from<T, Object>)
            return std::get_if<T>(&m_held);
        else if constexpr (std::is_final_v<T>)
            return object() && holdsExactly(typeid(T)) ? static_cast<T*>(object()) : nullptr;
        else
            return dynamic_cast<T*>(object());
    }

    template <typename T>
    bool is() const {
        return as<T>() != nullptr;
    }

    bool isNone() const { return std::holds_alternative<None>(m_held); }
    bool isInteger() const { return is<std::int64_t>() || is<bool>(); }
    bool isReal() const { return isInteger() || is<double>(); }
    bool isNumber() const { return isReal() || is<Complex>(); }

    /// Also the prefix of its methods' bindings.
    std::string_view typeName() const;

private:
    bool holdsExactly(const std::type_info& type) const;

    std::variant<None, Dots, bool, std::int64_t, double, Complex, std::shared_ptr<Object>> m_held;
};

using Values = std::vector<Value>;

struct Arguments {
    Values positional;
    std::vector<std::pair<std::string, Value>> keywords;
};

/// Takes each item in turn, and returns whether it wants the next.
using Visitor = std::function<bool(const Value&)>;

/// What an object cannot do, it refuses by name.
class Object : public std::enable_shared_from_this<Object> {
public:
    Object();
    virtual ~Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    virtual std::string_view typeName() const = 0;

    /// As Python's repr() and str().
    virtual std::string spelling() const;
    virtual std::string text() const { return spelling(); }

    virtual bool truth() const { return length().value_or(1) != 0; }
    virtual bool equals(const Value& other) const { return other.object() == this; }
    /// Whether equal ones count as the same object, as do those that are made each time they are named.
    virtual bool isMadeAnew() const { return false; }
    virtual std::size_t hash() const { return std::hash<const Object*>()(this); }

    /// The plain number that it stands for, if any.
    virtual std::optional<Value> number() const { return std::nullopt; }

    virtual std::optional<std::int64_t> length() const { return std::nullopt; }
    virtual void forEach(const Visitor& visit);
    virtual Value item(const Value& key);
    virtual void setItem(const Value& key, const Value& value);
    virtual void removeItem(const Value& key);

    /// An attribute of this very object, as opposed to one of its type.
    virtual std::optional<Value> field(std::string_view /*name*/) const { return std::nullopt; }
    virtual std::vector<std::string> fieldNames() const { return {}; }

    /// Returns false if it has no attributes of its own that can be set.
    virtual bool setField(std::string_view /*name*/, const Value& /*value*/) { return false; }

    virtual Value call(Arguments&& arguments);

    /// Whether, as a member of a class, it gets the instance as its first argument.
    virtual bool bindsAsMethod() const { return false; }

    /// How many arguments a callback takes, if it is particular about that.
    virtual std::optional<std::size_t> arity() const { return std::nullopt; }

    /// Roughly its memory, without that of the values and tensors that it declares.
    virtual std::int64_t ownBytes() const { return 128; }
    virtual void declareHeld(ReachableMemory& /*reachable*/) const {}

    /// Larger for a younger object.
    std::uint64_t serial() const { return m_serial; }
    static std::uint64_t nextSerial();

private:
    std::uint64_t m_serial;
};

inline bool Value::holdsExactly(const std::type_info& type) const {
    const Object& held = *object();
    return &typeid(held) == &type; // All objects are of one program, and == would go on to compare names.
}

/// Deletes without recursion, so that a list nested a million deep can be dropped.
void destroy(Object* object);

template <std::derived_from<Object> T, typename... Parts>
std::shared_ptr<T> make(Parts&&... parts) {
    return std::shared_ptr<T>(new T(std::forward<Parts>(parts)...), destroy);
}

/// Held while looking inside a container. It refuses nesting beyond the limit, and notices an interrupt.
class Descent {
public:
    Descent();
    ~Descent();
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
};

/// Throws unless so many items of a list, or bytes of a string, fit in memory with room to work on them.
void requireItems(std::int64_t count);
void requireTextBytes(std::int64_t count);

bool truthOf(const Value& value);
bool identical(const Value& a, const Value& b);

/// These take a tensor of one element too, and throw for what is no such number.
std::int64_t integerOf(const Value& value);
double realOf(const Value& value);
Complex complexOf(const Value& value);

/// Null unless it is a string.
const std::string* stringOf(const Value& value);

void forEach(const Value& iterable, const Visitor& visit);
Values itemsOf(const Value& iterable);
Value call(const Value& callee, Arguments arguments);

/// Passes only as many of `offered` as the callback declares.
Value callBack(const Value& callee, Values offered);

} // namespace loupe::script
