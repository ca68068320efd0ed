#include "engine/analysis/tally.h"

#include "engine/analysis/simd/convert.h"

#include <cmath>

namespace loupe {
namespace {

using Complex = std::complex<double>;

/// A value as two parts that a double holds exactly. The second is zero except for an integer.
std::pair<Complex, double> partsOf(const Element& element) {
    return std::visit(
        []<typename T>(const T& value) -> std::pair<Complex, double> {
            if constexpr (std::is_same_v<T, std::string>)
                return {std::numeric_limits<double>::quiet_NaN(), 0};
            else if constexpr (std::is_same_v<T, std::int64_t> || std::is_same_v<T, std::uint64_t>)
                return {static_cast<double>(value - value % 2048), static_cast<double>(value % 2048)};
            else
                return {Complex(value), 0};
        },
        element);
}

Complex valueOf(const Element& element) {
    const auto [high, low] = partsOf(element);
    return high + low;
}

bool isFinite(Complex value) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
}

bool isNan(Complex value) {
    return std::isnan(value.real()) || std::isnan(value.imag());
}

void addProduct(Tally::Wide& sum, Complex a, Complex b) {
    for (const auto& [x, y] : {std::pair(a.real(), b.real()), std::pair(a.imag(), b.imag())}) {
        int first = 0;
        int second = 0;
        const double product = std::frexp(x, &first) * std::frexp(y, &second);
        sum.add(product, first + second);
    }
}

/// Takes any pair at all, slowly.
void addPair(Tally& tally, const Element& first, const Element& second, Tolerance tolerance) {
    const Complex a = valueOf(first);
    const Complex b = valueOf(second);
    if (!isFinite(a) || !isFinite(b)) {
        const bool isText = std::holds_alternative<std::string>(first) || std::holds_alternative<std::string>(second);
        const bool agree = isText ? first == second : a == b || (isNan(a) && isNan(b));
        tally.incomparable += !agree;
        tally.finiteOnOneSide += isFinite(a) != isFinite(b);
        tally.mismatches += !agree;
        return;
    }
    tally.hasFinitePair = true;
    const Complex error = subtract(first, second);
    tally.mismatches += std::abs(error) > tolerance.absolute + tolerance.relative * std::abs(b);
    tally.largestError = std::max(tally.largestError, std::abs(error));
    addProduct(tally.squaresA, a, a);
    addProduct(tally.squaresB, b, b);
    addProduct(tally.products, a, b);
    if (isFinite(error))
        return addProduct(tally.squaredErrors, error, error);
    for (int quarter = 0; quarter < 4; ++quarter) // Half of it does not overflow.
        addProduct(tally.squaredErrors, a / 2.0 - b / 2.0, a / 2.0 - b / 2.0);
}

template <typename Visit>
void forEachPair(const DType& typeA, ByteView a, const DType& typeB, ByteView b, const Visit& visit) {
    const std::int64_t count =
        typeA.size() > 0 ? std::ssize(a) / typeA.size() : std::ssize(b) / std::max<std::int64_t>(typeB.size(), 1);
    for (std::int64_t at = 0; at < count; ++at)
        visit(at, decodeElement(typeA, a.data() + at * typeA.size()),
              decodeElement(typeB, b.data() + at * typeB.size()));
}

/// Calls `use` with both sides as floats, or as doubles. False for types that are neither.
template <typename Use>
bool withReals(const DType& typeA, ByteView a, const DType& typeB, ByteView b, const Use& use) {
    if (std::max(typeA.typeClass(), typeB.typeClass()) > TypeClass::Float)
        return false;
    Scratch forA;
    Scratch forB;
    if (simd::fitsFloat(typeA.scalar()) && simd::fitsFloat(typeB.scalar()))
        return use(simd::asFloats(typeA.scalar(), a, forA), simd::asFloats(typeB.scalar(), b, forB));
    return use(simd::asDoubles(typeA.scalar(), ComplexPart::Real, a, forA),
               simd::asDoubles(typeB.scalar(), ComplexPart::Real, b, forB));
}

/// Whether no value was NaN or infinite, no square overflowed or vanished, and no integer was rounded.
bool isSound(const simd::Distance& sums, const DType& typeA, const DType& typeB) {
    constexpr double tiny = 1e-250;
    const auto holds = [&](const DType& type, double squares) {
        return type.scalar() == Scalar::Float64 ? squares > tiny : isInexact(type.scalar()) || squares < 0x1p106;
    };
    return std::isfinite(sums.squaresA + sums.squaresB + sums.squaredErrors) && holds(typeA, sums.squaresA) &&
           holds(typeB, sums.squaresB) && (sums.squaredErrors > tiny || sums.largestError == 0);
}

} // namespace

Complex subtract(const Element& a, const Element& b) {
    const auto [highA, lowA] = partsOf(a);
    const auto [highB, lowB] = partsOf(b);
    if (std::abs(highA) < 0x1p53 && std::abs(highB) < 0x1p53)
        return (highA + lowA) - (highB + lowB);
    return (highA - highB) + (lowA - lowB);
}

void Tally::Wide::add(double value, int valueExponent) {
    if (value == 0)
        return;
    const int common = mantissa == 0 ? valueExponent : std::max(exponent, valueExponent);
    const double sum = std::ldexp(mantissa, exponent - common) + std::ldexp(value, valueExponent - common);
    mantissa = std::frexp(sum, &exponent);
    exponent += common;
}

Tally::Wide Tally::Wide::root() const {
    return {std::sqrt(std::ldexp(mantissa, exponent % 2)), exponent / 2};
}

Tally Tally::of(const DType& typeA, ByteView a, const DType& typeB, ByteView b, Tolerance tolerance) {
    Tally tally;
    const bool isDone = withReals(typeA, a, typeB, b, [&](auto first, auto second) {
        const simd::Distance sums = simd::distance(first, second, tolerance);
        if (!isSound(sums, typeA, typeB))
            return false;
        tally.hasFinitePair = true;
        tally.mismatches = sums.mismatches;
        tally.largestError = sums.largestError;
        tally.squaresA.add(sums.squaresA);
        tally.squaresB.add(sums.squaresB);
        tally.squaredErrors.add(sums.squaredErrors);
        tally.products.add(sums.products);
        return true;
    });
    if (!isDone)
        forEachPair(typeA, a, typeB, b, [&](std::int64_t, const Element& first, const Element& second) {
            addPair(tally, first, second, tolerance);
        });
    return tally;
}

std::int64_t Tally::worstOf(const DType& typeA, ByteView a, const DType& typeB, ByteView b) {
    std::int64_t worst = 0;
    const bool isFound = withReals(typeA, a, typeB, b, [&](auto first, auto second) {
        const simd::Distance sums = simd::distance(first, second, {});
        if (!isSound(sums, typeA, typeB))
            return false;
        while (std::abs(double{first[worst]} - second[worst]) < sums.largestError)
            ++worst;
        return true;
    });
    if (isFound)
        return worst;
    std::pair<bool, double> highest;
    forEachPair(typeA, a, typeB, b, [&](std::int64_t at, const Element& first, const Element& second) {
        Tally one;
        if (const Complex error = subtract(first, second); isFinite(error))
            one.largestError = std::abs(error);
        else
            addPair(one, first, second, {});
        if (one.severity() > highest) {
            highest = one.severity();
            worst = at;
        }
    });
    return worst;
}

void Tally::merge(const Tally& other) {
    mismatches += other.mismatches;
    incomparable += other.incomparable;
    finiteOnOneSide += other.finiteOnOneSide;
    hasFinitePair = hasFinitePair || other.hasFinitePair;
    largestError = std::max(largestError, other.largestError);
    for (Wide Tally::* sum : {&Tally::squaresA, &Tally::squaresB, &Tally::squaredErrors, &Tally::products})
        (this->*sum).add((other.*sum).mantissa, (other.*sum).exponent);
}

} // namespace loupe
