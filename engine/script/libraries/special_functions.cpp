#include "engine/cpu/backend.h"
#include "engine/cpu/kernels.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/term.h"
#include "engine/script/libraries/common/promotion.h"
#include "engine/script/libraries/numpy/numpy.h"
#include "engine/script/libraries/torch/torch.h"

#include <cmath>
#include <numbers>

// The elementwise functions that no formula of the kernels gives to full precision. They are the C library's.
namespace loupe::script::own {
namespace {

using ops::Function;
using In = const ops::Term&;

struct Special {
    std::string_view numpy;
    std::string_view torch;
    double (*ofReals)(double, double);
    Complex (*ofComplex)(Complex);
    ops::Term (*slope)(In x, In y, bool ofFirst); ///< Null if there is none.
    bool isBinary = false;
};

double digamma(double x) {
    if (x <= 0)
        return x == std::floor(x) ? (x == 0 ? std::copysign(HUGE_VAL, -x) : std::nan(""))
                                  : digamma(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * x);
    double sum = 0;
    for (int step = 0; step < 16; ++step)
        sum -= 1 / x++;
    const double z = 1 / (x * x);
    return sum + std::log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z * (1.0 / 240 - z / 132))));
}

double trigamma(double x) {
    if (x < 0)
        return std::pow(std::numbers::pi / std::sin(std::numbers::pi * x), 2) - trigamma(1 - x);
    double sum = 0;
    for (int step = 0; step < 16; ++step)
        sum += std::pow(x++, -2);
    const double z = 1 / (x * x);
    return sum + z / 2 + (1 + z * (1.0 / 6 - z * (1.0 / 30 - z * (1.0 / 42 - z / 30)))) / x;
}

const Special slopeOfDigamma{"", "trigamma", [](double x, double) { return trigamma(x); }, nullptr, nullptr};

Tensor evaluated(const Special& special, std::vector<Tensor> inputs);
const Special& specialNamed(std::string_view torchName);

ops::Term specialOf(std::string_view torchName, In x) {
    return x.with(evaluated(specialNamed(torchName), {x}));
}

ops::Term overRootOf(In square) {
    return square.with(1) / square.apply(Function::Sqrt);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define LOUPE_REAL(name) [](double x, double) { return std::name(x); }
#define LOUPE_EITHER(name) LOUPE_REAL(name), [](Complex z) { return std::name(z); }
#define LOUPE_OF_TWO(name) [](double x, double y) { return std::name(x, y); }, nullptr
// NOLINTEND(bugprone-macro-parentheses)

const auto specials = std::to_array<Special>({
    {"tan", "tan", LOUPE_EITHER(tan),
     [](In x, In, bool) { return x.with(1) / x.apply(Function::Cos).apply(Function::Power, 2); }},
    {"arcsin|asin", "asin|arcsin", LOUPE_EITHER(asin), [](In x, In, bool) { return overRootOf(-x * x + 1); }},
    {"arccos|acos", "acos|arccos", LOUPE_EITHER(acos), [](In x, In, bool) { return -overRootOf(-x * x + 1); }},
    {"arctan|atan", "atan|arctan", LOUPE_EITHER(atan), [](In x, In, bool) { return x.with(1) / (x * x + 1); }},
    {"sinh", "sinh", LOUPE_EITHER(sinh), [](In x, In, bool) { return specialOf("cosh", x); }},
    {"cosh", "cosh", LOUPE_EITHER(cosh), [](In x, In, bool) { return specialOf("sinh", x); }},
    {"arcsinh|asinh", "asinh|arcsinh", LOUPE_EITHER(asinh), [](In x, In, bool) { return overRootOf(x * x + 1); }},
    {"arccosh|acosh", "acosh|arccosh", LOUPE_EITHER(acosh), [](In x, In, bool) { return overRootOf(x * x - 1); }},
    {"arctanh|atanh", "atanh|arctanh", LOUPE_EITHER(atanh), [](In x, In, bool) { return x.with(1) / (-x * x + 1); }},
    {"expm1", "expm1", LOUPE_REAL(expm1), [](Complex z) { return std::exp(z) - 1.0; },
     [](In x, In, bool) { return x.apply(Function::Exp); }},
    {"log1p", "log1p", LOUPE_REAL(log1p), [](Complex z) { return std::log(z + 1.0); },
     [](In x, In, bool) { return x.with(1) / (x + 1); }},
    {"log2", "log2", LOUPE_REAL(log2), [](Complex z) { return std::log(z) / std::numbers::ln2; },
     [](In x, In, bool) { return x.with(std::numbers::log2e) / x; }},
    {"log10", "log10", LOUPE_EITHER(log10), [](In x, In, bool) { return x.with(std::numbers::log10e) / x; }},
    {"cbrt", "", LOUPE_REAL(cbrt), nullptr, nullptr},
    {"", "erfc", LOUPE_REAL(erfc), nullptr,
     [](In x, In, bool) { return (-x * x).apply(Function::Exp) * (-2 * std::numbers::inv_sqrtpi); }},
    {"", "lgamma", LOUPE_REAL(lgamma), nullptr, [](In x, In, bool) { return specialOf("digamma", x); }},
    {"", "digamma", [](double x, double) { return digamma(x); }, nullptr,
     [](In x, In, bool) { return x.with(evaluated(slopeOfDigamma, {x})); }},
    {"arctan2|atan2", "atan2|arctan2", LOUPE_OF_TWO(atan2),
     [](In y, In x, bool ofFirst) { return (ofFirst ? x : -y) / (x * x + y * y); }, true},
    {"hypot", "hypot", LOUPE_OF_TWO(hypot),
     [](In x, In y, bool ofFirst) { return (ofFirst ? x : y) * overRootOf(x * x + y * y); }, true},
    {"copysign", "copysign", LOUPE_OF_TWO(copysign),
     [](In x, In y, bool ofFirst) { return ofFirst ? x.apply(Function::Sign) * (y < 0).choose(-1, 1) : x.with(0); },
     true},
});

#undef LOUPE_REAL
#undef LOUPE_EITHER
#undef LOUPE_OF_TWO

const Special& specialNamed(std::string_view torchName) {
    return *std::ranges::find(specials, torchName, &Special::torch);
}

void evaluateOnHost(const Special& special, const cpu::Call& call) {
    constexpr std::int64_t perTask = 1 << 14;
    const std::int64_t count = call.outputs[0].layout.count();
    call.forEachTask((count + perTask - 1) / perTask, [&](std::int64_t task) {
        for (std::int64_t at = task * perTask; at < std::min(count, (task + 1) * perTask); ++at) {
            if (call.outputs[0].type == Scalar::Complex128)
                call.outputs[0].data<Complex>()[at] = special.ofComplex(call.inputs[0].data<Complex>()[at]);
            else
                call.outputs[0].data<double>()[at] =
                    special.ofReals(call.inputs[0].data<double>()[at], call.inputs.back().data<double>()[at]);
        }
    });
}

/// In double precision, and row-major.
Tensor evaluated(const Special& special, std::vector<Tensor> inputs) {
    const bool isComplex =
        std::ranges::any_of(inputs, [](const Tensor& each) { return classOf(each.scalar()) == TypeClass::Complex; });
    if (isComplex && !special.ofComplex)
        failAs("TypeError", "it is not defined for complex numbers");
    const Shape shape = ops::broadcastShapes(inputs);
    const Scalar wide = isComplex ? Scalar::Complex128 : Scalar::Float64;
    for (Tensor& input : inputs)
        input = ops::copy(ops::broadcastTo(input, shape), wide);
    kernel::Supplied kernel{special.torch.empty() ? special.numpy : special.torch.substr(0, special.torch.find('|')),
                            cpu::onHost([&special](const cpu::Call& call) { evaluateOnHost(special, call); })};
    if (special.slope)
        kernel.pullback = [&special](std::span<const Tensor> given, std::size_t wanted,
                                     const Tensor& gradient) -> Tensor {
            const ops::Term g(gradient);
            return g * special.slope(g.with(given.front()), g.with(given.back()), wanted == 0);
        };
    Tensor result = ops::blank(wide, shape);
    ops::dispatch(kernel, inputs, {result});
    return result;
}

Values operandsOf(const Special& special, const Call& call) {
    return special.isBinary ? Values{call[0].value, call[1].value} : Values{call[0].value};
}

} // namespace

void addSpecialFunctions(BindingTable& table) {
    constexpr std::string_view summary = "As in C, of each element.";
    for (const Special& special : specials) {
        if (!special.numpy.empty())
            numpy::section(table).add(fmt::format("{}({}, out=None)", special.numpy, special.isBinary ? "x1, x2" : "x"),
                                      Alias::Computed, summary, [&special](Call& call) {
                                          const numpy::Operands all(operandsOf(special, call));
                                          return ops::copy(
                                              evaluated(special, all.tensors),
                                              promoted(all.type, Scalar::Float16, IntegerRule::WidenFloats),
                                              numpy::orderOfResult(all.tensors));
                                      });
        if (!special.torch.empty())
            torch::section(table, "torch Tensor")
                .add(fmt::format("{}(input, {}*, out=None)", special.torch, special.isBinary ? "other, " : ""),
                     Alias::Computed, summary, [&special](Call& call) {
                         call.self();
                         const torch::Operands all(operandsOf(special, call));
                         return ops::copy(evaluated(special, all.tensors),
                                          isInexact(all.type) ? all.type : Scalar::Float32,
                                          torch::orderOfResult(all.tensors));
                     });
    }
}

} // namespace loupe::script::own
