#include "engine/script/binding/members.h"

#include "engine/platform/text.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/binding/suggestion.h"
#include "engine/script/values/dict.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"

namespace loupe::script {
namespace {

/// A binding as a value, with the object that it is a method of.
class Builtin final : public Object {
public:
    Builtin(const Binding& binding, std::optional<Value> owner) : m_binding(&binding), m_owner(std::move(owner)) {}

    const Binding& binding() const { return *m_binding; }
    std::string_view typeName() const override { return "function"; }
    std::string spelling() const override {
        return fmt::format("{}({}): {}", m_binding->fullName(), m_binding->signature.value_or(""),
                           translated(m_binding->summary));
    }
    bool equals(const Value& other) const override {
        return other.is<Builtin>() && other.as<Builtin>()->m_binding == m_binding;
    }
    std::size_t hash() const override { return std::hash<const Binding*>()(m_binding); }

    Value call(Arguments&& arguments) override {
        if (m_owner)
            arguments.positional.insert(arguments.positional.begin(), *m_owner);
        return m_binding->invoke(std::move(arguments));
    }

    void declareHeld(ReachableMemory& reachable) const override { reachable.add(m_owner.value_or(Value())); }

private:
    const Binding* m_binding;
    std::optional<Value> m_owner;
};

Value valueOf(const Binding& binding, std::optional<Value> owner) {
    if (binding.signature)
        return make<Builtin>(binding, std::move(owner));
    return binding.invoke({{owner.value_or(Value())}});
}

std::string_view builtinPrefix(Language language) {
    return language == Language::Python ? "builtins" : "globalThis";
}

/// Where the bindings of its attributes are.
std::string prefixOf(const Value& owner, Language language) {
    if (const Module* module = owner.as<Module>())
        return module->prefix();
    if (const Builtin* function = owner.as<Builtin>())
        return function->binding().fullName();
    if (language == Language::JavaScript && (owner.isReal() || owner.is<Sequence>() || owner.is<String>()))
        return owner.isReal() ? "Number.prototype" : owner.is<String>() ? "String.prototype" : "Array.prototype";
    return std::string(owner.typeName());
}

constexpr auto pythonClasses =
    std::to_array<std::string_view>({"bool", "int", "float", "complex", "str", "list", "tuple", "dict", "range"});

} // namespace

std::string ClassValue::spelling() const {
    return fmt::format("<class '{}{}'>", m_name == "ndarray" ? "numpy." : m_name == "Tensor" ? "torch." : "", m_name);
}

bool ClassValue::equals(const Value& other) const {
    return classNameOf(other) == m_name;
}

std::optional<Value> ClassValue::field(std::string_view name) const {
    return name == "__name__" ? std::optional<Value>(m_name) : std::nullopt;
}

Value ClassValue::call(Arguments&& arguments) {
    const Binding* constructor = bindings().find(m_name, "__new__");
    if (!constructor)
        constructor = bindings().find("builtins", m_name);
    return constructor ? constructor->invoke(std::move(arguments)) : Object::call({});
}

std::string_view classNameOf(const Value& value) {
    return value.is<ClassValue>() ? std::string_view(value.as<ClassValue>()->name()) : "";
}

Value importModule(std::string_view name) {
    static const std::map<std::string_view, std::string_view> prefixes = {
        {"numpy", "np"},
        {"numpy.linalg", "np.linalg"},
        {"numpy.random", "np.random"},
        {"numpy.lib.stride_tricks", "np.lib.stride_tricks"},
        {"torch", "torch"},
        {"torch.linalg", "torch.linalg"},
        {"torch.nn", "torch.nn"},
        {"torch.nn.functional", "F"},
        {"tfjs", "tf"},
        {"@tensorflow/tfjs", "tf"},
        {"@tensorflow/tfjs-core", "tf"},
        {"@tensorflow/tfjs-node", "tf"},
        {"loupe", "loupe"},
        {"time", "time"}};
    const auto found = prefixes.find(name);
    if (found == prefixes.end())
        fail("the module {} is not part of the console's language, which has numpy, torch, tfjs, loupe and time",
             quote(name));
    return make<Module>(std::string(found->second));
}

std::optional<Value> builtinNamed(std::string_view name, Language language) {
    if (language == Language::Python && std::ranges::count(pythonClasses, name) > 0)
        return make<ClassValue>(name);
    const Binding* binding = bindings().find(builtinPrefix(language), name);
    return binding ? std::optional(valueOf(*binding, {})) : std::nullopt;
}

std::vector<std::string> builtinNames(Language language) {
    return bindings().namesUnder(builtinPrefix(language));
}

Value attributeOf(const Value& owner, std::string_view name) {
    const Language language = runtime().language;
    if (auto field = owner.object() ? owner.object()->field(name) : std::nullopt)
        return *field;
    if (language == Language::JavaScript) {
        if (const Dict* object = owner.as<Dict>())
            return object->find(name) ? *object->find(name) : Value();
        if (const auto length = owner.object() ? owner.object()->length() : std::nullopt; length && name == "length")
            return *length;
    }
    const std::string prefix = prefixOf(owner, language);
    const bool isNamespace = owner.is<Module>() || owner.is<Builtin>();
    if (const Binding* binding = bindings().find(prefix, name))
        return valueOf(*binding, isNamespace ? std::nullopt : std::optional(owner));
    if (const std::string inner = fmt::format("{}.{}", prefix, name);
        isNamespace && !bindings().namesUnder(inner).empty())
        return make<Module>(inner);
    fail("{} has no '{}'{}", prefix, elided(name, 200), suggestion(name, attributeNames(owner, language)));
}

void setAttribute(const Value& owner, std::string_view name, const Value& value) {
    if (runtime().language == Language::JavaScript && owner.is<Dict>())
        return owner.object()->setItem(name, value);
    const Binding* setter = bindings().find(owner.typeName(), std::string(name) + "=");
    if (!setter)
        fail("'{}' of {} cannot be assigned to", elided(name, 200), owner.typeName());
    setter->invoke({{owner, value}});
}

std::vector<std::string> attributeNames(const Value& owner, Language language) {
    std::vector<std::string> names = bindings().namesUnder(prefixOf(owner, language));
    if (owner.object())
        std::ranges::move(owner.object()->fieldNames(), std::back_inserter(names));
    return names;
}

Value callMethod(const Value& owner, std::string_view name, Values arguments) {
    return call(attributeOf(owner, name), {std::move(arguments)});
}

} // namespace loupe::script
