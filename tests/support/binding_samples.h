#pragma once

#include "engine/script/binding/binding.h"

#include <QStringList>

/// For tests that go through the registry of bindings.
namespace loupe::testing {

/// Argument lists to try, in which `x` and `y` are the inputs. Not each works on inputs of any type and shape.
QStringList argumentListsOf(const script::Binding& binding);

/// Calls a binding by itself, whatever syntax leads to it.
class Callee final : public script::Object {
public:
    explicit Callee(const script::Binding& binding) : m_binding(&binding) {}
    std::string_view typeName() const override { return "function"; }
    script::Value call(script::Arguments&& arguments) override { return m_binding->invoke(std::move(arguments)); }

private:
    const script::Binding* m_binding;
};

} // namespace loupe::testing
