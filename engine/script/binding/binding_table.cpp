#include "engine/script/binding/binding.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

std::vector<std::string_view> partsOf(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start < text.size();) {
        parts.push_back(text.substr(start, text.find(separator, start) - start));
        start += parts.back().size() + separator.size();
    }
    return parts;
}

Value literal(std::string_view text) {
    if (text.starts_with('\''))
        return text == "'\\n'" ? "\n" : text.substr(1, text.size() - 2);
    if (text == "True" || text == "False")
        return text == "True";
    const auto number = parseReal(text);
    if (!number)
        return {};
    return text.find_first_of(".e") == std::string_view::npos ? Value(static_cast<int>(*number)) : Value(*number);
}

std::vector<Parameter> parametersOf(std::string_view signature) {
    using enum Parameter::Kind;
    std::vector<Parameter> parameters;
    Parameter::Kind kind = Ordinary;
    for (const std::string_view part : partsOf(signature, ", ")) {
        if (part.starts_with("**")) {
            parameters.push_back({std::string(part.substr(2)), RestKeywords, {}});
        } else if (part.starts_with('*')) {
            if (part.size() > 1)
                parameters.push_back({std::string(part.substr(1)), Rest, {}});
            kind = KeywordOnly;
        } else {
            const std::size_t equals = part.find('=');
            parameters.push_back({std::string(part.substr(0, equals)), kind, {}});
            if (equals != std::string_view::npos)
                parameters.back().fallback = literal(part.substr(equals + 1));
        }
    }
    return parameters;
}

} // namespace

std::string Binding::fullName() const {
    return prefix == "builtins" || prefix == "globalThis" ? name : prefix + "." + name;
}

std::string_view Binding::plainName() const {
    std::string_view plain = name;
    plain.remove_prefix(plain.find_first_not_of('_'));
    plain = plain.substr(0, plain.find_last_not_of('_') + 1);
    if (name.starts_with("__i") && plain != "invert")
        plain.remove_prefix(1);
    return plain == "truediv" ? "div" : plain;
}

void BindingTable::add(std::string_view prefixes, std::string_view declaration, Alias alias, std::string_view summary,
                       const Rules* rules, const std::function<Value(Call&)>& body) {
    const std::size_t open = declaration.find('(');
    std::optional<std::string> signature;
    if (open != std::string_view::npos)
        signature = declaration.substr(open + 1, declaration.size() - open - 2);
    const std::vector<Parameter> parameters = parametersOf(signature.value_or("self=None"));
    for (const std::string_view prefix : partsOf(prefixes, " ")) {
        for (const std::string_view name : partsOf(declaration.substr(0, open), "|")) {
            Binding& added = m_bindings.emplace_back(Binding{std::string(prefix), std::string(name), signature,
                                                             parameters, alias, std::string(summary), rules, body});
            // Some names that share a body differ in what it does.
            added.original = name == "conjugate"  ? find(prefix, "conj")
                             : name == "absolute" ? find(prefix, "abs")
                                                  : &added;
            if (!m_byPrefix[added.prefix].emplace(added.name, &added).second)
                throw std::logic_error(added.fullName() + " is bound twice");
        }
    }
}

const Binding* BindingTable::find(std::string_view prefix, std::string_view name) const {
    const auto names = m_byPrefix.find(prefix);
    if (names == m_byPrefix.end())
        return nullptr;
    const auto found = names->second.find(name);
    return found == names->second.end() ? nullptr : found->second;
}

std::vector<std::string> BindingTable::namesUnder(std::string_view prefix) const {
    std::vector<std::string> names;
    const std::string inner = std::string(prefix) + ".";
    for (const auto& [each, members] : m_byPrefix) {
        if (each.starts_with(inner))
            names.emplace_back(partsOf(each.substr(inner.size()), ".").front());
        if (each != prefix)
            continue;
        for (const auto& member : members)
            if (!(member.first.starts_with('_') && member.second->summary.empty()) && !member.first.starts_with("__") &&
                !member.first.ends_with('='))
                names.emplace_back(member.first);
    }
    std::ranges::sort(names);
    return names;
}

} // namespace loupe::script
