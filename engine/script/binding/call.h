#pragma once

#include "engine/script/binding/binding.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/values/sequences.h"

namespace loupe::ops {
struct Kinks;
}

namespace loupe::script {

/// A value that was passed. Each conversion throws, with the parameter's name, if it does not apply.
struct Argument {
    const Value& value;
    std::string_view name;
    const Rules* rules;

    /// Whether it is other than None.
    explicit operator bool() const { return !value.isNone(); }

    bool flag() const { return truthOf(value); }
    std::int64_t integer() const;
    double real() const;
    ops::Number number() const;
    const std::string& text() const;
    Tensor tensor() const { return rules->tensorOf(value); }
    std::vector<Tensor> tensors() const;

    /// One integer, or a sequence of them. A rest parameter may hold the integers or the sequence.
    Integers integers() const;
    int axis(int rank) const { return ops::axisOf(integer(), rank); }
    Axes axes(int rank) const { return ops::axesOf(integers(), rank); }

    /// The text, which must be one of `choices`.
    std::string_view choice(std::initializer_list<std::string_view> choices) const;

    /// `choices` are the names of the enumerators, in order.
    template <typename Enum>
    Enum choice(std::initializer_list<std::string_view> choices) const {
        return static_cast<Enum>(std::ranges::find(choices, choice(choices)) - choices.begin());
    }

    template <typename T>
    T& object(std::string_view wanted) const {
        T* held = value.as<T>();
        if (!held)
            failAs("TypeError", "{} must be {}, not {}", name, translated(wanted), value.typeName());
        return *held;
    }

    TensorValue& tensorValue() const { return object<TensorValue>(translatable("a tensor")); }
};

/// One call of a binding, with an argument for each of its parameters.
class Call {
public:
    Call(const Binding& binding, Values arguments) : m_binding(&binding), m_arguments(std::move(arguments)) {}

    const Binding& binding() const { return *m_binding; }
    const Values& arguments() const { return m_arguments; }
    Argument operator[](int position) const {
        return {m_arguments[position], m_binding->parameters[position].name, m_binding->rules};
    }
    Argument operator[](std::string_view name) const;

    /// Whether there is such a parameter, and its argument is other than None.
    bool has(std::string_view name) const;

    /// The first argument.
    Tensor self() const { return (*this)[0].tensor(); }

    /// Among the arguments, and directly in them.
    std::vector<TensorValue*> tensors() const;
    /// The tensor that it writes to, if any.
    TensorValue* target() const;

    ops::RandomStream& random() const {
        return runtime().state.random[static_cast<std::size_t>(m_binding->rules->library)];
    }

    /// The tensor as a value of the binding's library: a view, if it shares an argument's storage.
    Value give(Tensor tensor) const;
    Values giveEach(const std::vector<Tensor>& tensors) const;

    /// As give, and says why there had to be a copy, in translatable words.
    Value copied(Tensor tensor, std::string_view reason);
    std::string_view reason() const { return m_reason; }

    /// For a write to only a part of the first argument.
    void wrote(std::int64_t bytes) { m_bytesWritten = bytes; }
    std::optional<std::int64_t> bytesWritten() const { return m_bytesWritten; }

    /// The body clears this if its result is to have no history.
    bool passesGradient = true;
    /// Null unless gradients are recorded. The body may change them before it runs an op.
    ops::Kinks* kinks = nullptr;

private:
    const Binding* m_binding;
    Values m_arguments;
    std::string_view m_reason;
    std::optional<std::int64_t> m_bytesWritten;
};

/// Adds bindings under the same prefixes.
struct Section {
    BindingTable& table;
    std::string_view prefixes;
    const Rules* rules = nullptr;

    Section under(std::string_view others) const { return {table, others, rules}; }

    /// `body` returns a Value, a Tensor to be given, or nothing.
    template <typename Body>
    void add(std::string_view declaration, Alias alias, std::string_view summary, const Body& body) const {
        table.add(prefixes, declaration, alias, summary, rules, [own = body](Call& call) -> Value {
            using Result = decltype(own(call));
            if constexpr (std::is_void_v<Result>)
                return own(call), Value();
            else if constexpr (std::is_same_v<Result, Tensor>)
                return call.give(own(call));
            else
                return own(call);
        });
    }

    template <typename Body>
    void add(std::string_view declaration, std::string_view summary, const Body& body) const {
        add(declaration, Alias::NoTensor, summary, body);
    }

    void constant(std::string_view names, std::string_view summary, const Value& value) const {
        add(names, summary, [value](Call&) { return value; });
    }
};

ops::Number numberOf(const Value& value);

} // namespace loupe::script
