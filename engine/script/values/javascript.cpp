#include "engine/script/values/javascript.h"

#include "engine/script/values/arithmetic.h"
#include "engine/script/values/dict.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

#include <cmath>

namespace loupe::script::javascript {
namespace {

using enum Operator;

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

std::int32_t toInt32(double value) {
    return std::isfinite(value) ? static_cast<std::int32_t>(truncated(std::fmod(value, 0x1p32))) : 0;
}

bool isPlainNumber(const Value& value) {
    return value.isReal() && !value.is<bool>();
}

bool strictlyEqual(const Value& a, const Value& b) {
    return isPlainNumber(a) && isPlainNumber(b) ? realOf(a) == realOf(b) : identical(a, b);
}

/// Empty for a key that is no position in an array.
std::optional<std::int64_t> positionOf(const Value& key) {
    const Value position = number(toNumber(key));
    return position.isInteger() && integerOf(position) >= 0 ? std::optional(integerOf(position)) : std::nullopt;
}

std::string bracketed(const Object& container, std::string_view brackets,
                      const std::function<void(const std::function<void(const std::string&)>&)>& list) {
    return spellContainer(container, "[Circular]", [&] {
        std::string text;
        list([&](const std::string& item) { appendText(text, (text.empty() ? " " : ", ") + item); });
        return brackets.front() + text + (text.empty() ? "" : " ") + brackets.back();
    });
}

} // namespace

Value number(double value) {
    const bool whole = value == std::trunc(value) && std::abs(value) <= 0x1p53 && (value != 0 || !std::signbit(value));
    return whole ? Value(static_cast<std::int64_t>(value)) : Value(value);
}

double toNumber(const Value& value) {
    if (const std::string* text = stringOf(value))
        return text->empty() ? 0 : parseReal(*text).value_or(notANumber);
    return value.isReal() ? realOf(value) : notANumber;
}

bool truthOf(const Value& value) {
    if (value.object() && !stringOf(value))
        return true;
    return script::truthOf(value) && !(value.is<double>() && std::isnan(realOf(value)));
}

Value apply(Operator op, const Value& a, const Value& b) {
    if (op == Is || op == IsNot)
        return strictlyEqual(a, b) == (op == Is);
    if (op == Equal || op == NotEqual)
        return (a.isReal() || b.isReal() ? toNumber(a) == toNumber(b) : identical(a, b)) == (op == Equal);
    if (op == In || (stringOf(a) && stringOf(b) && isComparison(op)))
        return script::apply(op, a, b);
    if (!stringOf(a) && !stringOf(b) && (a.is<Operand>() || b.is<Operand>()))
        return script::apply(op, a, b);
    if (op == Add && (a.object() || b.object()))
        return script::apply(op, javascript::textOf(a), javascript::textOf(b));
    const double x = toNumber(a);
    const double y = toNumber(b);
    switch (op) {
    case Add: return number(x + y);
    case Subtract: return number(x - y);
    case Multiply: return number(x * y);
    case Divide: return number(x / y);
    case Modulo: return number(std::fmod(x, y));
    case Power: return number(std::pow(x, y));
    case ShiftLeft: return toInt32(x) << (toInt32(y) & 31);
    case ShiftRight: return toInt32(x) >> (toInt32(y) & 31);
    default: return isComparison(op) ? holds(op, x <=> y) : arithmetic(op, toInt32(x), toInt32(y));
    }
}

Value apply(Operator op, const Value& operand) {
    if (op == TypeOf) {
        if (operand.object())
            return stringOf(operand) ? "string" : operand.typeName() == "function" ? "function" : "object";
        return operand.isNone() ? "undefined" : operand.is<bool>() ? "boolean" : "number";
    }
    if (operand.is<Operand>())
        return script::apply(op, operand);
    return op == Invert ? Value(~toInt32(toNumber(operand)))
                        : number(op == Negate ? -toNumber(operand) : toNumber(operand));
}

Value item(const Value& container, const Value& key) {
    Object* object = container.object();
    if (!object)
        fail("{} cannot be indexed", javascript::textOf(container));
    if (const Dict* dict = container.as<Dict>()) {
        const Value* value = dict->find(javascript::textOf(key));
        return value ? *value : Value();
    }
    if (container.is<Operand>() || !object->length())
        return object->item(key);
    const auto position = positionOf(key);
    return position && position < object->length() ? object->item(*position) : Value();
}

void setItem(const Value& container, const Value& key, const Value& value) {
    if (!container.object())
        fail("{} cannot be indexed", javascript::textOf(container));
    if (container.is<Dict>())
        return container.object()->setItem(javascript::textOf(key), value);
    const auto position = positionOf(key);
    if (!position)
        fail("{} is not a position in an array", inspected(key));
    if (List* list = container.as<List>(); list && *position >= std::ssize(list->items())) {
        requireItems(*position);
        list->edit().resize(*position + 1);
    }
    container.object()->setItem(*position, value);
}

std::string numberText(double value) {
    if (!std::isfinite(value))
        return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    if (value == 0)
        return "0";
    std::string text = floatText(value, 1e21);
    const std::size_t exponent = text.find("e-0");
    if (exponent != std::string::npos && std::abs(value) >= 1e-6) {
        std::string digits = text.substr(0, exponent);
        std::erase_if(digits, [](char letter) { return letter == '.' || letter == '-'; });
        return (value < 0 ? "-0." : "0.") + std::string(text.back() - '1', '0') + digits;
    }
    if (exponent != std::string::npos)
        text.erase(exponent + 2, 1);
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

std::string textOf(const Value& value) {
    if (const Sequence* array = value.as<Sequence>()) {
        return spellContainer(*array, "", [&] {
            std::string text;
            for (const Value& each : array->items())
                appendText(text, std::string(&each == array->items().data() ? "" : ",") +
                                     (each.isNone() ? "" : javascript::textOf(each)));
            return text;
        });
    }
    if (value.is<Dict>() || value.is<Record>())
        return "[object Object]";
    if (value.is<bool>())
        return javascript::truthOf(value) ? "true" : "false";
    return value.isNone() ? "undefined" : value.isReal() ? numberText(realOf(value)) : script::textOf(value);
}

std::string inspected(const Value& value) {
    const auto inner = [](const Value& each) { return stringOf(each) ? spellingOf(each) : inspected(each); };
    if (const Sequence* array = value.as<Sequence>()) {
        return bracketed(*array, "[]", [&](const auto& add) {
            for (const Value& each : array->items())
                add(inner(each));
        });
    }
    if (const Dict* dict = value.as<Dict>()) {
        return bracketed(*dict, "{}", [&](const auto& add) {
            for (const auto& [key, each] : dict->entries())
                add(javascript::textOf(key) + ": " + inner(each));
        });
    }
    if (const Record* record = value.as<Record>()) {
        return bracketed(*record, "{}", [&](const auto& add) {
            for (const auto& [name, each] : record->fields())
                add(std::string(name) + ": " + inner(each));
        });
    }
    return javascript::textOf(value);
}

} // namespace loupe::script::javascript
