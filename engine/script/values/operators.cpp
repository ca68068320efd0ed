#include "engine/script/values/operators.h"

#include "engine/platform/checked.h"
#include "engine/script/values/arithmetic.h"
#include "engine/script/values/classes.h"
#include "engine/script/values/dict.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

using enum Operator;

// In the order of Operator.
constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"+", "add"},     {"-", "sub"},    {"*", "mul"},   {"/", "truediv"}, {"//", "floordiv"}, {"%", "mod"},
    {"**", "pow"},    {"@", "matmul"}, {"&", "and"},   {"|", "or"},      {"^", "xor"},       {"<<", "lshift"},
    {">>", "rshift"}, {"==", "eq"},    {"!=", "ne"},   {"<", "lt"},      {"<=", "le"},       {">", "gt"},
    {">=", "ge"},     {"is", ""},      {"is not", ""}, {"in", ""},       {"not in", ""},     {"-", "neg"},
    {"+", "pos"},     {"~", "invert"}, {"typeof", ""},
});
static_assert(spellings.size() == static_cast<std::size_t>(TypeOf) + 1);

/// "__add__" or "__iadd__".
std::string_view specialMethodOf(Operator op, bool inPlace = false) {
    static const auto names = [] {
        std::array<std::array<std::string, 2>, spellings.size()> all;
        for (std::size_t number = 0; const auto& [symbol, method] : spellings)
            all[number++] = {fmt::format("__{}__", method), fmt::format("__i{}__", method)};
        return all;
    }();
    return names[static_cast<std::size_t>(op)][inPlace ? 1 : 0];
}

bool contains(const Value& container, const Value& wanted) {
    if (const Instance* instance = container.as<Instance>())
        if (const std::optional<Value> answer = instance->attempt("__contains__", {wanted}))
            return truthOf(*answer);
    if (const Dict* dict = containerOr(container).as<Dict>())
        return dict->find(wanted) != nullptr;
    if (stringOf(container) && stringOf(wanted))
        return stringOf(container)->find(*stringOf(wanted)) != std::string::npos;
    if (Operand* tensor = container.as<Operand>())
        return truthOf(tensor->operate("any", {apply(Equal, container, wanted)}));
    bool found = false;
    forEach(container, [&](const Value& item) { return !(found = sameOrEqual(item, wanted)); });
    return found;
}

Value repeated(const Value& value, std::int64_t times) {
    times = truthOf(value) ? std::max<std::int64_t>(times, 0) : 0;
    const auto repeat = [&](const auto& once, void (*require)(std::int64_t)) {
        require(checkedMultiply(std::ssize(once), times));
        std::remove_cvref_t<decltype(once)> all;
        all.reserve(once.size() * times);
        for (std::int64_t turn = 0; turn < times; ++turn)
            all.insert(all.end(), once.begin(), once.end());
        return all;
    };
    if (const std::string* text = stringOf(value))
        return repeat(*text, requireTextBytes);
    return value.as<Sequence>()->with(repeat(value.as<Sequence>()->items(), requireItems));
}

Values joined(Values first, const Values& second) {
    requireItems(std::ssize(first) + std::ssize(second));
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Value compareSequences(Operator op, const Values& a, const Values& b) {
    const Descent descent;
    const auto [left, right] = std::ranges::mismatch(a, b, sameOrEqual);
    return left == a.end() || right == b.end() ? Value(holds(op, a.size() <=> b.size())) : apply(op, *left, *right);
}

std::optional<Value> applyToContainers(Operator op, const Value& a, const Value& b) {
    const std::string* text = stringOf(a);
    const Sequence* sequence = a.as<Sequence>();
    const bool alike = a.typeName() == b.typeName();
    if (op == Multiply && (text || sequence) && b.isInteger())
        return repeated(a, integerOf(b));
    if (op == Multiply && a.isInteger() && (stringOf(b) || b.is<Sequence>()))
        return repeated(b, integerOf(a));
    if (op == Modulo && text)
        return percentFormatted(*text, b.is<Tuple>() ? itemsOf(b) : Values{b});
    if (op == Add && text && alike) {
        std::string both = *text;
        appendText(both, *stringOf(b));
        return both;
    }
    if (op == Add && sequence && alike)
        return sequence->with(joined(sequence->items(), b.as<Sequence>()->items()));
    if (op == Or && a.is<Dict>() && b.is<Dict>()) {
        auto both = make<Dict>(a.as<Dict>()->entries());
        for (const auto& [key, value] : b.as<Dict>()->entries())
            both->setItem(key, value);
        return both;
    }
    if (op == Or && a.typeName() == "type") // A union, as isinstance takes it.
        return make<Tuple>(Values{a, b});
    if (isComparison(op) && text && alike)
        return holds(op, *text <=> *stringOf(b));
    if (isComparison(op) && sequence && alike)
        return compareSequences(op, sequence->items(), b.as<Sequence>()->items());
    return std::nullopt;
}

bool isPlainlyEqual(const Value& a, const Value& b) {
    return (a.object() && a.object()->equals(b)) ||
           (b.object() && a.typeName() != b.typeName() && b.object()->equals(a)) || identical(a, b);
}

} // namespace

std::string_view symbolOf(Operator op) {
    return spellings[static_cast<std::size_t>(op)].first;
}

std::string_view methodOf(Operator op) {
    return spellings[static_cast<std::size_t>(op)].second;
}

Value apply(Operator op, const Value& a, const Value& b) {
    if (op == Is || op == IsNot)
        return identical(a, b) == (op == Is);
    if (op == In || op == NotIn)
        return contains(b, a) == (op == In);
    if (a.isNumber() && b.isNumber())
        return arithmetic(op, a, b);
    if (a.is<Instance>() || b.is<Instance>()) {
        if (std::optional<Value> result = stringOf(a) && op == Modulo ? std::nullopt : applyMethods(op, a, b))
            return *result;
        if (&containerOr(a) != &a || &containerOr(b) != &b)
            return apply(op, containerOr(a), containerOr(b));
    }
    const bool asksEquality = op == Equal || op == NotEqual;
    Operand* left = a.as<Operand>();
    Operand* right = b.as<Operand>();
    const auto isNumeric = [](const Value& value) {
        return value.isNumber() || value.is<Operand>() || value.is<Sequence>();
    };
    if ((left || right) && (!asksEquality || (isNumeric(a) && isNumeric(b))) && (op != Modulo || !stringOf(a))) {
        Operand* decider = !left || (right && right->priority() > left->priority()) ? right : left;
        return decider->operate(specialMethodOf(op), {a, b});
    }
    if (asksEquality)
        return isPlainlyEqual(a, b) == (op == Equal);
    if (auto result = applyToContainers(op, a, b))
        return *result;
    failAs("TypeError", "{} {} {} is not defined", a.typeName(), symbolOf(op), b.typeName());
}

Value apply(Operator op, const Value& operand) {
    if (const Instance* instance = operand.as<Instance>())
        return instance->require(specialMethodOf(op));
    if (Operand* tensor = operand.as<Operand>())
        return tensor->operate(specialMethodOf(op), {operand});
    if (!operand.isNumber() || (op == Invert && !operand.isInteger()))
        failAs("TypeError", "{}{} is not defined", symbolOf(op), operand.typeName());
    if (operand.isInteger())
        return op == Invert ? ~integerOf(operand) : arithmetic(op == Plus ? Add : Subtract, 0, operand);
    if (op == Plus)
        return operand;
    return operand.is<double>() ? Value(-realOf(operand)) : Value(-complexOf(operand));
}

Value applyInPlace(Operator op, const Value& a, const Value& b) {
    if (!a.object())
        return apply(op, a, b);
    if (Operand* tensor = a.as<Operand>(); tensor && !b.is<Instance>())
        return tensor->operate(specialMethodOf(op, true), {a, b});
    if (const Instance* instance = a.as<Instance>())
        if (std::optional<Value> result = instance->attempt(specialMethodOf(op, true), {b}))
            return *result;
    List* list = containerOr(a).as<List>();
    if (!list)
        return apply(op, a, b);
    if (op == Add) {
        const Values more = itemsOf(b);
        list->edit() = joined(std::move(list->edit()), more);
    } else {
        list->edit() = itemsOf(apply(op, a, b));
    }
    return a;
}

bool sameOrEqual(const Value& a, const Value& b) {
    if (a.object() && a.object() == b.object())
        return true;
    if (const String* text = a.as<String>())
        return text->equals(b);
    return identical(a, b) || truthOf(apply(Equal, a, b));
}

std::size_t hashOf(const Value& value) {
    if (const Object* object = value.object())
        return object->hash();
    return value.isNumber() ? std::hash<double>()(complexOf(value).real()) : 0;
}

} // namespace loupe::script
