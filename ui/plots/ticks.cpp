#include "ui/plots/ticks.h"

#include "ui/common/wording.h"

#include <cmath>

namespace loupe {
namespace {

Tick tickAt(double value, int digits) {
    return {value, QString::number(value + 0.0, 'g', digits).replace('-', "−")};
}

} // namespace

std::vector<Tick> roundTicks(double low, double high, int wanted) {
    const double rough = high / wanted - low / wanted;
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = decade * (rough < 1.5 * decade ? 1 : rough < 3.5 * decade ? 2 : rough < 7.5 * decade ? 5 : 10);
    if (!std::isnormal(step))
        return {tickAt(low, 4)};
    std::vector<Tick> ticks;
    const double first = std::ceil(low / step);
    const int digits = std::max(5, wording::digitsFor(low, high));
    for (int number = 0; number <= 2 * wanted && (first + number) * step <= high; ++number)
        ticks.push_back(tickAt((first + number) * step, digits));
    return ticks;
}

std::vector<Tick> decadeTicks(double low, double high) {
    const double top = std::floor(std::log10(std::max(std::abs(low), std::abs(high))));
    std::vector<Tick> ticks;
    const auto offer = [&](double value) {
        if (low <= value && value <= high)
            ticks.push_back(tickAt(value, 5));
    };
    offer(0);
    for (int below = 0; below < 3 && std::isfinite(top); ++below) {
        offer(std::pow(10.0, top - below));
        offer(-std::pow(10.0, top - below));
    }
    return ticks.size() >= 2 ? ticks : roundTicks(low, high, 5);
}

} // namespace loupe
