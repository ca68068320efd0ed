#include "engine/kernel/kernels.h"

#include "engine/platform/error.h"

namespace loupe::kernel {
namespace {

constexpr unsigned bit(TypeClass typeClass) {
    return 1U << static_cast<unsigned>(typeClass);
}

constexpr unsigned inexact = bit(TypeClass::Float) | bit(TypeClass::Complex);
constexpr unsigned signedReal = bit(TypeClass::Integer) | bit(TypeClass::Float);
constexpr unsigned numbers = bit(TypeClass::Integer) | inexact;
constexpr unsigned bits = bit(TypeClass::Bool) | bit(TypeClass::Integer);
constexpr unsigned everything = bit(TypeClass::Bool) | numbers;

struct Traits {
    std::string_view name;
    unsigned typeClasses;
};

// In the order of Function.
constexpr auto traits = std::to_array<Traits>({
    {"copy", everything},
    {"neg", numbers},
    {"abs", everything},
    {"sign", everything},
    {"not", bits},
    {"conj", everything},
    {"sqrt", inexact},
    {"exp", inexact},
    {"log", inexact},
    {"sin", inexact},
    {"cos", inexact},
    {"tanh", inexact},
    {"sigmoid", inexact},
    {"erf", bit(TypeClass::Float)},
    {"relu", signedReal},
    {"floor", bits | signedReal},
    {"ceil", bits | signedReal},
    {"round", everything},
    {"isnan", everything},
    {"isfinite", everything},
    {"add", everything},
    {"sub", numbers},
    {"mul", everything},
    {"div", inexact},
    {"floor_div", signedReal},
    {"trunc_div", signedReal},
    {"mod", signedReal},
    {"pow", numbers},
    {"maximum", everything},
    {"minimum", everything},
    {"and", bits},
    {"or", bits},
    {"xor", bits},
    {"shift_left", bit(TypeClass::Integer)},
    {"shift_right", bit(TypeClass::Integer)},
    {"equal", everything},
    {"not_equal", everything},
    {"less", everything},
    {"less_equal", everything},
    {"where", everything},
});
static_assert(traits.size() == static_cast<std::size_t>(Function::Where) + 1);

} // namespace

Scalar computeType(Scalar stored) {
    switch (stored) {
    case Scalar::Int8:
    case Scalar::Int16:
    case Scalar::UInt16: return Scalar::Int32;
    case Scalar::UInt32:
    case Scalar::Ticks: return Scalar::Int64;
    case Scalar::Complex32: return Scalar::Complex64;
    case Scalar::Utf8Text:
    case Scalar::Utf32Text: fail("a tensor of text has no numbers to compute with");
    default: return stored >= Scalar::Float8E4M3FN && stored <= Scalar::BFloat16 ? Scalar::Float32 : stored;
    }
}

std::string_view nameOf(Function function) {
    return traits[static_cast<std::size_t>(function)].name;
}

bool isDefined(Function function, Scalar type) {
    return (traits[static_cast<std::size_t>(function)].typeClasses & bit(classOf(type))) != 0;
}

Scalar resultType(Function function, Scalar type) {
    if (function == Function::IsNan || function == Function::IsFinite ||
        (function >= Function::Equal && function <= Function::LessEqual))
        return Scalar::Bool;
    return function == Function::Abs ? realTypeOf(type) : type;
}

std::string_view nameOf(Reduction reduction) {
    constexpr auto names =
        std::to_array<std::string_view>({"sum", "prod", "min", "max", "argmin", "argmax", "sum_of_squares"});
    return names[static_cast<std::size_t>(reduction)];
}

std::string_view opName(const Attributes& attributes) {
    if (const auto* map = std::get_if<Map>(&attributes))
        return nameOf(map->function);
    if (const auto* reduce = std::get_if<Reduce>(&attributes))
        return nameOf(reduce->reduction);
    if (const auto* supplied = std::get_if<Supplied>(&attributes))
        return supplied->op;
    if (const auto* decompose = std::get_if<Decompose>(&attributes)) {
        constexpr auto names = std::to_array<std::string_view>({"solve", "det", "svdvals", "eigvalsh", "eigh"});
        return names[static_cast<std::size_t>(decompose->decomposition)];
    }
    return std::visit([](const auto& each) { return each.name; }, attributes);
}

} // namespace loupe::kernel
