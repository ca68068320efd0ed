#include "engine/script/values/classes.h"

#include "engine/platform/limits.h"
#include "engine/script/values/iterators.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

using Classes = std::vector<std::shared_ptr<Class>>;

class BoundMethod final : public Object {
public:
    BoundMethod(Value first, Value function) : m_first(std::move(first)), m_function(std::move(function)) {}

    std::string_view typeName() const override { return "function"; }
    std::string spelling() const override { return spellingOf(m_function); }
    std::optional<Value> field(std::string_view name) const override {
        return m_function.object() ? m_function.object()->field(name) : std::nullopt;
    }

    Value call(Arguments&& arguments) override {
        arguments.positional.insert(arguments.positional.begin(), m_first);
        return script::call(m_function, std::move(arguments));
    }

    void declareHeld(ReachableMemory& reachable) const override {
        reachable.add(m_first);
        reachable.add(m_function);
    }

private:
    Value m_first;
    Value m_function;
};

class NotImplemented final : public Object {
public:
    std::string_view typeName() const override { return "NotImplementedType"; }
    std::string spelling() const override { return "NotImplemented"; }
};

/// The C3 order: each class before its bases, and those in the order in which they were listed.
Classes linearised(std::vector<Classes> lines) {
    Classes order;
    const auto mayGoNext = [&](const Classes& line) {
        return std::ranges::none_of(
            lines, [&](const Classes& other) { return std::count(other.begin() + 1, other.end(), line.front()) > 0; });
    };
    for (std::erase(lines, Classes()); !lines.empty(); std::erase(lines, Classes())) {
        const auto next = std::ranges::find_if(lines, mayGoNext);
        if (next == lines.end())
            failAs("TypeError", "the bases of this class cannot be put in one order");
        order.push_back(next->front());
        for (Classes& line : lines)
            std::erase(line, order.back());
    }
    return order;
}

const Descriptor* propertyIn(const Value* member) {
    const Descriptor* descriptor = member ? member->as<Descriptor>() : nullptr;
    return descriptor && descriptor->kind == Descriptor::Kind::Property ? descriptor : nullptr;
}

std::string textFrom(const Value& result) {
    if (!stringOf(result))
        failAs("TypeError", "{} is needed, not {}", translated("a string"), result.typeName());
    return *stringOf(result);
}

void addKeys(const Dict& dict, std::vector<std::string>& names) {
    for (const auto& entry : dict.entries())
        names.push_back(textOf(entry.first));
}

} // namespace

Class::Class(std::string name, Classes bases, std::shared_ptr<Dict> members, const Value& container)
    : m_name(std::move(name)), m_members(std::move(members)), m_container(container) {
    std::vector<Classes> lines;
    for (const std::shared_ptr<Class>& base : bases) {
        Classes& line = lines.emplace_back(base->m_ancestors);
        line.insert(line.begin(), base);
        m_container = m_container.isNone() ? base->m_container : m_container;
    }
    lines.push_back(std::move(bases));
    m_ancestors = linearised(std::move(lines));
    if (std::ssize(m_ancestors) > limits::nesting)
        failLimit("a value is nested beyond the limit of {} levels", limits::nesting);
}

bool Class::inherits(const Class& other) const {
    return this == &other || std::ranges::count(m_ancestors, &other, &std::shared_ptr<Class>::get) > 0;
}

bool Class::inherits(std::string_view name) const {
    return m_name == name || std::ranges::count(m_ancestors, name, &Class::name) > 0;
}

const Value* Class::find(std::string_view name, const Class* after) const {
    if (const Value* own = after ? nullptr : m_members->findName(name))
        return own;
    for (bool skips = after && after != this; const std::shared_ptr<Class>& ancestor : m_ancestors) {
        if (const Value* member = skips ? nullptr : ancestor->m_members->findName(name))
            return member;
        skips = skips && ancestor.get() != after;
    }
    return nullptr;
}

std::string Class::spelling() const {
    return fmt::format("<class '{}{}'>", module == "builtins" ? "" : module + '.', m_name);
}

std::optional<Value> Class::field(std::string_view name) const {
    const Value self = std::const_pointer_cast<Object>(shared_from_this());
    if (name == "__name__" || name == "__qualname__")
        return m_name;
    if (name == "__module__")
        return module;
    if (name == "__dict__")
        return m_members;
    if (name == "__mro__") {
        Values order = valuesOf(m_ancestors);
        order.insert(order.begin(), self);
        return make<Tuple>(std::move(order));
    }
    const Value* member = find(name);
    return member ? std::optional(boundTo(self, *member)) : std::nullopt;
}

std::vector<std::string> Class::fieldNames() const {
    std::vector<std::string> names;
    addKeys(*m_members, names);
    for (const std::shared_ptr<Class>& ancestor : m_ancestors)
        addKeys(*ancestor->m_members, names);
    return names;
}

bool Class::setField(std::string_view name, const Value& value) {
    if (name == "__name__")
        Journal::changing(*this, m_name) = textOf(value);
    m_members->setItem(name, value);
    return true;
}

Value Class::call(Arguments&& arguments) {
    const Descent descent;
    const auto self = std::static_pointer_cast<Class>(shared_from_this());
    const Value* creator = find("__new__");
    const Value made =
        creator ? script::call(boundMethod(self, boundTo(self, *creator)), arguments) : make<Instance>(self);
    Instance* instance = made.as<Instance>();
    if (!instance || !instance->type().inherits(*this))
        return made;
    if (inherits("BaseException"))
        instance->store("args", make<Tuple>(arguments.positional));
    if (const Value* initialiser = find("__init__"))
        script::call(boundTo(made, *initialiser), std::move(arguments));
    else if (m_container.object() && !creator)
        instance->setContainer(script::call(m_container, std::move(arguments)));
    else if (!creator && (!arguments.positional.empty() || !arguments.keywords.empty()))
        failAs("TypeError", "{} takes no arguments", m_name);
    return made;
}

void Class::declareHeld(ReachableMemory& reachable) const {
    if (module == "__main__") // Those of the libraries hold no tensor.
        reachable.add(Value(m_members));
}

Instance::Instance(std::shared_ptr<Class> type)
    : m_type(std::move(type)), m_typeName(m_type->name() + " object"),
      m_container(m_type->container().object() ? script::call(m_type->container(), {}) : Value()) {}

std::optional<Value> Instance::attempt(std::string_view method, Values arguments) const {
    const Value* member = m_type->find(method);
    if (!member)
        return std::nullopt;
    const Descent descent;
    return script::call(boundTo(self(), *member), {std::move(arguments)});
}

Value Instance::require(std::string_view method, Values arguments) const {
    if (std::optional<Value> result = attempt(method, std::move(arguments)))
        return *result;
    failAs("TypeError", "{} has no '{}'", typeName(), method);
}

std::string Instance::spelling() const {
    if (const std::optional<Value> own = attempt("__repr__"))
        return textFrom(*own);
    return m_container.object() ? spellingOf(m_container) : fmt::format("<{}.{}>", m_type->module, m_typeName);
}

std::string Instance::text() const {
    const std::optional<Value> own = attempt("__str__");
    return own ? textFrom(*own) : spelling();
}

bool Instance::truth() const {
    const std::optional<Value> own = attempt("__bool__");
    return own ? truthOf(*own) : Object::truth();
}

bool Instance::equals(const Value& other) const {
    return other.object() == this || (m_container.object() && m_container.object()->equals(containerOr(other)));
}

std::size_t Instance::hash() const {
    if (const std::optional<Value> own = attempt("__hash__"))
        return integerOf(*own);
    if (m_type->find("__eq__"))
        failAs("TypeError", "{} has __eq__ and no __hash__, so it cannot be a key", typeName());
    return m_container.object() ? hashOf(m_container) : Object::hash();
}

std::optional<Value> Instance::number() const {
    for (const std::string_view method : {"__index__", "__float__", "__int__"})
        if (std::optional<Value> own = attempt(method); own && own->isNumber())
            return own;
    return std::nullopt;
}

std::optional<std::int64_t> Instance::length() const {
    if (const std::optional<Value> own = attempt("__len__"))
        return std::max<std::int64_t>(integerOf(*own), 0);
    return m_container.object() ? m_container.object()->length() : std::nullopt;
}

void Instance::forEach(const Visitor& visit) {
    iteratorOf(self())->forEach(visit);
}

Value Instance::item(const Value& key) {
    if (!m_container.object() || m_type->find("__getitem__"))
        return require("__getitem__", {key});
    if (const Dict* dict = m_container.as<Dict>(); dict && !dict->find(key) && m_type->find("__missing__"))
        return require("__missing__", {key});
    return m_container.object()->item(key);
}

void Instance::setItem(const Value& key, const Value& value) {
    if (!m_container.object() || m_type->find("__setitem__"))
        require("__setitem__", {key, value});
    else
        m_container.object()->setItem(key, value);
}

void Instance::removeItem(const Value& key) {
    if (!m_container.object() || m_type->find("__delitem__"))
        require("__delitem__", {key});
    else
        m_container.object()->removeItem(key);
}

std::optional<Value> Instance::field(std::string_view name) const {
    const Value* member = m_type->find(name);
    if (const Value* own = propertyIn(member) ? nullptr : m_fields->findName(name))
        return *own;
    if (member)
        return boundTo(self(), *member);
    return name == "__class__"  ? std::optional<Value>(m_type)
           : name == "__dict__" ? std::optional<Value>(m_fields)
                                : std::nullopt;
}

std::vector<std::string> Instance::fieldNames() const {
    std::vector<std::string> names = m_type->fieldNames();
    addKeys(*m_fields, names);
    return names;
}

void Instance::store(std::string_view name, const Value& value) {
    const Descriptor* property = propertyIn(m_type->find(name));
    if (!property)
        return m_fields->setItem(name, value);
    if (property->setter.isNone())
        failAs("AttributeError", "'{}' of {} cannot be assigned to", name, typeName());
    script::call(Value(property->setter), {{self(), value}});
}

bool Instance::setField(std::string_view name, const Value& value) {
    if (!attempt("__setattr__", {name, value}))
        store(name, value);
    return true;
}

Value Instance::call(Arguments&& arguments) {
    const Value* method = m_type->find("__call__");
    const Descent descent;
    return method ? script::call(boundTo(self(), *method), std::move(arguments)) : Object::call({});
}

void Instance::declareHeld(ReachableMemory& reachable) const {
    for (const Value& part : {Value(m_type), Value(m_fields), m_container})
        reachable.add(part);
}

Value boundTo(const Value& owner, const Value& member) {
    const Instance* instance = owner.as<Instance>();
    const Descriptor* descriptor = member.as<Descriptor>();
    if (!descriptor)
        return instance && member.object() && member.object()->bindsAsMethod() ? boundMethod(owner, member) : member;
    switch (descriptor->kind) {
    case Descriptor::Kind::Static: return descriptor->function;
    case Descriptor::Kind::OfClass:
        return boundMethod(instance ? instance->type().shared_from_this() : owner, descriptor->function);
    default: return instance ? call(Value(descriptor->function), {{owner}}) : member;
    }
}

Value boundMethod(Value first, Value function) {
    return make<BoundMethod>(std::move(first), std::move(function));
}

const Value& notImplemented() {
    static const Value only = make<NotImplemented>();
    return only;
}

std::optional<Value> applyMethods(Operator op, const Value& a, const Value& b) {
    using enum Operator;
    const auto ask = [](const Value& operand, const std::string& method, const Value& other) {
        const Instance* instance = operand.as<Instance>();
        const std::optional<Value> result = instance ? instance->attempt(method, {other}) : std::nullopt;
        return result && result->object() == notImplemented().object() ? std::nullopt : result;
    };
    const Operator mirrored = op == Less           ? Greater
                              : op == Greater      ? Less
                              : op == LessEqual    ? GreaterEqual
                              : op == GreaterEqual ? LessEqual
                                                   : op;
    std::optional<Value> result = ask(a, fmt::format("__{}__", methodOf(op)), b);
    if (!result)
        result = ask(b, fmt::format("__{}{}__", isComparison(op) ? "" : "r", methodOf(mirrored)), a);
    if (const std::optional<Value> equal = !result && op == NotEqual ? applyMethods(Equal, a, b) : std::nullopt)
        return !truthOf(*equal);
    return result;
}

const Value& containerOr(const Value& value) {
    const Instance* instance = value.as<Instance>();
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers tell the two apart by the address.
    return instance && instance->container().object() ? instance->container() : value;
}

} // namespace loupe::script
