#pragma once

#include "engine/script/binding/tensor_value.h"

#include <deque>
#include <unordered_map>

namespace loupe::script {

class Call;

/// How a result stands to the memory of the first tensor argument. The console, the manual and the tests all go by it.
enum class Alias : std::uint8_t {
    NoTensor, ///< It gives no tensor, and changes none.
    Created,  ///< New memory.
    Computed, ///< New memory. Of rank 0, NumPy makes it a scalar.
    View,
    ViewElseCopy,
    Copy,
    LazyCopy,
    InPlace,
};

struct Parameter {
    enum class Kind : std::uint8_t { Ordinary, KeywordOnly, Rest, RestKeywords };

    std::string name;
    Kind kind;
    std::optional<Value> fallback;
};

/// A library, as its bindings need it.
struct Rules {
    Library library;
    Tensor (*tensorOf)(const Value&);
    void (*storeResult)(const Value& out, const Tensor& result); ///< For `out=`.
};

/// One public name, with its library's signature and contract.
struct Binding {
    std::string prefix; ///< A module such as "np.linalg", or a type such as "ndarray".
    std::string name;
    std::optional<std::string> signature; ///< Empty for a property.
    std::vector<Parameter> parameters;
    Alias alias;
    std::string summary;
    const Rules* rules;
    std::function<Value(Call&)> body;
    const Binding* original = nullptr; ///< Itself, unless it is another name for a function.

    std::string fullName() const;
    /// "add" for `__iadd__` and `add_` too.
    std::string_view plainName() const;
    Value invoke(Arguments arguments) const;
};

class BindingTable {
public:
    /// `declaration` is "name(a, axis=None)", or "name" for a property. Names for one thing are joined with "|".
    /// It is added under each of `prefixes`, which are joined with spaces.
    void add(std::string_view prefixes, std::string_view declaration, Alias alias, std::string_view summary,
             const Rules* rules, const std::function<Value(Call&)>& body);

    /// Null if there is none.
    const Binding* find(std::string_view prefix, std::string_view name) const;
    std::vector<std::string> namesUnder(std::string_view prefix) const;
    const std::deque<Binding>& all() const { return m_bindings; }

private:
    std::deque<Binding> m_bindings;
    std::unordered_map<std::string_view, std::unordered_map<std::string_view, const Binding*>> m_byPrefix;
};

/// All that there are.
const BindingTable& bindings();

} // namespace loupe::script
