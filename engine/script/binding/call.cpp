#include "engine/script/binding/call.h"

#include "engine/ops/host.h"
#include "engine/platform/text.h"
#include "engine/script/values/javascript.h"

#include <fmt/ranges.h>

namespace loupe::script {
namespace {

template <typename Convert>
auto converted(const Argument& argument, const Convert& convert) {
    try {
        return convert(argument.value);
    } catch (const Error& error) {
        throw ClassedError(error).in(argument.name);
    }
}

} // namespace

ops::Number numberOf(const Value& value) {
    const Value plain = value.object() ? value.object()->number().value_or(value) : value;
    if (plain.is<bool>())
        return truthOf(plain);
    if (plain.isInteger())
        return integerOf(plain);
    return plain.isReal() ? ops::Number(realOf(plain)) : ops::Number(complexOf(plain));
}

std::int64_t Argument::integer() const {
    const bool oneKindOfNumber =
        runtime().language == Language::JavaScript || (rules && rules->library == Library::Tfjs);
    return converted(*this, [&](const Value& held) {
        return integerOf(oneKindOfNumber && held.is<double>() ? javascript::number(realOf(held)) : held);
    });
}

double Argument::real() const {
    return converted(*this, realOf);
}

ops::Number Argument::number() const {
    return converted(*this, numberOf);
}

const std::string& Argument::text() const {
    return object<String>(translatable("a string")).bytes();
}

std::vector<Tensor> Argument::tensors() const {
    std::vector<Tensor> all;
    for (const Value& each : converted(*this, itemsOf))
        all.push_back(rules->tensorOf(each));
    return all;
}

Integers Argument::integers() const {
    if (const Tuple* rest = value.as<Tuple>(); rest && rest->items().size() == 1 && !rest->items().front().isNumber())
        return Argument{rest->items().front(), name, rules}.integers();
    if (!value.object() || (value.is<TensorValue>() && !value.object()->length()))
        return {integer()};
    Integers all;
    for (const Value& each : converted(*this, itemsOf))
        all.push_back(Argument{each, name, rules}.integer());
    return all;
}

std::string_view Argument::choice(std::initializer_list<std::string_view> choices) const {
    const auto* found = std::ranges::find(choices, text());
    if (found == choices.end())
        fail("{} must be one of '{}', not {}", name, fmt::join(choices, "', '"), quote(text()));
    return *found;
}

Argument Call::operator[](std::string_view name) const {
    const auto found = std::ranges::find(m_binding->parameters, name, &Parameter::name);
    if (found == m_binding->parameters.end())
        throw std::logic_error(fmt::format("{} has no parameter {}", m_binding->fullName(), name));
    return (*this)[static_cast<int>(found - m_binding->parameters.begin())];
}

bool Call::has(std::string_view name) const {
    return std::ranges::count(m_binding->parameters, name, &Parameter::name) > 0 && (*this)[name];
}

std::vector<TensorValue*> Call::tensors() const {
    std::vector<TensorValue*> found;
    found.reserve(m_arguments.size());
    for (const Value& argument : m_arguments) {
        const Tuple* rest = argument.as<Tuple>();
        addTensors(rest && rest->items().size() == 1 ? rest->items().front() : argument, found);
    }
    return found;
}

TensorValue* Call::target() const {
    if (has("out"))
        return (*this)["out"].value.as<TensorValue>();
    const bool inPlace = m_binding->alias == Alias::InPlace || (has("inplace") && (*this)["inplace"].flag());
    return inPlace ? m_arguments.front().as<TensorValue>() : nullptr;
}

Value Call::give(Tensor tensor) const {
    const Library library = m_binding->rules->library;
    for (const Value& argument : m_arguments) {
        const Tuple* rest = argument.as<Tuple>();
        TensorValue* source = (rest && !rest->items().empty() ? rest->items().front() : argument).as<TensorValue>();
        if (source && source->state().tensor.storage() == tensor.storage())
            return TensorValue::viewOf(*source, library, std::move(tensor));
    }
    // NumPy's methods keep a scalar a scalar, and so do the functions that only call them.
    const std::string& name = m_binding->name;
    const TensorValue* self = m_arguments.empty() ? nullptr : m_arguments.front().as<TensorValue>();
    const bool isMethod = m_binding->prefix == "ndarray"
                              ? name != "__getitem__"
                              : name == "reshape" || name == "squeeze" || name == "transpose";
    const bool makesScalar = m_binding->alias == Alias::Computed || (self && self->isNumpyScalar() && isMethod);
    if (library == Library::NumPy && makesScalar && tensor.rank() == 0)
        return TensorValue::numpyScalar(std::move(tensor));
    return TensorValue::of(library, std::move(tensor));
}

Values Call::giveEach(const std::vector<Tensor>& tensors) const {
    Values values;
    for (const Tensor& tensor : tensors)
        values.push_back(give(tensor));
    return values;
}

Value Call::copied(Tensor tensor, std::string_view reason) {
    m_reason = reason;
    return give(std::move(tensor));
}

} // namespace loupe::script
