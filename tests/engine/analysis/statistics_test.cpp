#include <tbb/task_arena.h> // Before Qt, whose `emit` is the name of one of its functions.

#include "engine/analysis/search.h"
#include "engine/analysis/statistics.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <cmath>
#include <numeric>
#include <random>

using namespace loupe;
using namespace loupe::testing;

namespace {

constexpr auto magnitude = ComplexPart::Magnitude;
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Random bit patterns, so that floats of every size, NaN and infinities all come up.
Tensor drawTensor() {
    const DType type(static_cast<Scalar>(draw(0, static_cast<int>(Scalar::Complex128))));
    const Shape shape{draw(1, 5), draw(1, 150)};
    std::mt19937 random(draw(0, 1'000'000));
    const unsigned mask = type == Scalar::Bool ? 1 : draw(0, 1) == 0 ? 0xff : 0x41;
    std::string bytes(elementCount(shape) * type.size(), '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random() & mask); });
    const Tensor whole = Tensor::over(memorySource(std::move(bytes)), type, shape);
    return whole.viewAs(drawView(whole.layout()));
}

bool near(long double found, long double wanted, long double scale) {
    return std::abs(found - wanted) <= 1e-11L * scale + 1e-320L;
}

void matchesTheDefinition() {
    const Tensor tensor = drawTensor();
    const auto part = static_cast<ComplexPart>(draw(0, 3));
    std::vector<double> values = valuesOneByOne(tensor, part);
    const Statistics found = statistics(tensor, part, Job());
    require(found.nan == std::ranges::count_if(values, [](double x) { return std::isnan(x); }), "nan");
    require(found.inf == std::ranges::count_if(values, [](double x) { return std::isinf(x); }), "inf");
    require(found.zeros == std::ranges::count(values, 0.0), "zeros");
    std::erase_if(values, [](double x) { return !std::isfinite(x); });
    require(found.finite == std::ssize(values), "finite");
    if (values.empty())
        return;

    const auto [low, high] = std::ranges::minmax(values);
    const long double scale = std::max({-low, high, std::numeric_limits<double>::min()});
    long double mean = 0;
    long double squares = 0;
    for (const double value : values)
        mean += value / scale / static_cast<long double>(values.size());
    for (const double value : values)
        squares += (value / scale - mean) * (value / scale - mean) / static_cast<long double>(values.size());
    require(near(toDouble(found.min), low, std::abs(low)) && near(toDouble(found.max), high, std::abs(high)),
            "min and max");
    require(near(found.mean, mean * scale, scale), "mean");
    require(near(found.std, std::sqrt(squares) * scale, scale), "std");

    const Histogram counted = histogram(tensor, part, toDouble(found.min), toDouble(found.max), 16, Job());
    require(std::reduce(counted.counts.begin(), counted.counts.end()) == found.finite, "the histogram's total");
}

} // namespace

class StatisticsTest : public QObject {
    Q_OBJECT

private slots:
    void everyTypeAndViewOnEveryInstructionSet() {
        forEachSimdTarget([] { QVERIFY(holds(matchesTheDefinition)); });
    }

    void everyHalfPrecisionPatternOnEveryInstructionSet() {
        std::vector<std::uint16_t> patterns(1 << 16);
        std::iota(patterns.begin(), patterns.end(), 0);
        forEachSimdTarget([&] {
            const Statistics half = statistics(tensorOf(Scalar::Float16, patterns), magnitude, Job());
            QCOMPARE((std::array{half.nan, half.inf, half.zeros}), (std::array<std::int64_t, 3>{2046, 2, 2}));
            QCOMPARE(toDouble(half.max), 65504);
            const Statistics brain = statistics(tensorOf(Scalar::BFloat16, patterns), magnitude, Job());
            QCOMPARE((std::array{brain.nan, brain.inf, brain.zeros}), (std::array<std::int64_t, 3>{254, 2, 2}));
        });
    }

    void aSmallSpreadAroundALargeMeanIsKept() {
        std::vector<double> values(200'000);
        for (std::size_t number = 0; number < values.size(); ++number)
            values[number] = 1e12 + (number % 2 == 0 ? -0.5 : 0.5);
        forEachSimdTarget([&] { QCOMPARE(statistics(tensorOf(Scalar::Float64, values), magnitude, Job()).std, 0.5); });
    }

    void extremesOfLargeIntegersAreExact() {
        constexpr std::int64_t large = (std::int64_t{1} << 62) + 1;
        const Statistics found =
            statistics(tensorOf<std::int64_t>(Scalar::Int64, {large + 1, large}), magnitude, Job());
        QVERIFY(found.min == Element(large) && found.max == Element(large + 1));
    }

    void theNumberOfThreadsChangesNoBit() {
        std::vector<float> values(1'000'000);
        std::ranges::generate(values, [next = 0.0F]() mutable { return std::sin(++next); });
        const auto on = [&](int threads) {
            return tbb::task_arena(threads).execute(
                [&] { return statistics(tensorOf(Scalar::Float32, values), magnitude, Job()); });
        };
        QVERIFY(on(1).mean == on(2).mean && on(1).std == on(2).std);
    }

    void aBroadcastIsMeasuredByItsDistinctElements() {
        const Tensor pair = tensorOf<float>(Scalar::Float32, {0, 2});
        const Statistics found = statistics(pair.viewAs(pair.layout().expanded({1LL << 50, 2})), magnitude, Job());
        QCOMPARE(found.zeros, 1LL << 50);
        QCOMPARE(found.mean, 1.0);
    }

    void aCancelledJobStops() {
        Job job;
        job.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, statistics(Tensor::zeros(Scalar::Float32, {1000}), magnitude, job));
    }

    void histogramCountsIntoEqualBins() {
        forEachSimdTarget([] {
            const Tensor floats = tensorOf<float>(Scalar::Float32, {-1, 0, 0.9F, 1, 3.5F, 4, 9, notANumber, infinity});
            QCOMPARE(histogram(floats, magnitude, 0, 4, 4, Job()).counts, (std::vector<std::int64_t>{2, 1, 0, 2}));
            const Histogram whole =
                histogram(tensorOf<std::int8_t>(Scalar::Int8, {1, 3, 3}), magnitude, 1, 3, 64, Job());
            QCOMPARE(whole.counts, (std::vector<std::int64_t>{1, 0, 2}));
            QCOMPARE(whole.low, 0.5);
            for (const double end : {1e-322, 1.7e308}) {
                const Tensor far = tensorOf<double>(Scalar::Float64, {-end, 0, end, end});
                QCOMPARE(histogram(far, magnitude, -end, end, 3, Job()).counts, (std::vector<std::int64_t>{1, 1, 2}));
            }
        });
    }

    void quantilesAreExactOrClose() {
        for (const int count : {101, 4'000'001}) {
            std::vector<float> values(count);
            std::iota(values.rbegin(), values.rend(), 0.0F);
            const std::vector<double> found =
                quantiles(tensorOf(Scalar::Float32, values), magnitude, {0.01, 0.99}, Job());
            QVERIFY(std::abs(found.at(0) / (count - 1) - 0.01) < 1e-3 &&
                    std::abs(found.at(1) / (count - 1) - 0.99) < 1e-3);
        }
        QVERIFY(quantiles(tensorOf<float>(Scalar::Float32, {notANumber}), magnitude, {0.5}, Job()).empty());
    }

    void searchGoesRoundEveryMatch() {
        std::vector<float> values(3000L * 2000);
        values[5] = values[2999L * 2000 + 7] = notANumber;
        values[1500L * 2000] = -infinity;
        values[77] = 3;
        const Tensor base = tensorOf(Scalar::Float32, values, {3000, 2000});
        const Tensor turned = base.viewAs(base.layout().permuted({1, 0}));
        const auto next = [&](const Sought& sought, const std::optional<Index>& after) {
            return findNext(turned, sought, after, Job()).value_or(Index());
        };
        QCOMPARE(next({Sought::Kind::Nan}, {}), (Index{5, 0}));
        QCOMPARE(next({Sought::Kind::Nan}, Index{5, 0}), (Index{7, 2999}));
        QCOMPARE(next({Sought::Kind::Nan}, Index{7, 2999}), (Index{5, 0}));
        QCOMPARE(next({Sought::Kind::Infinity}, Index{0, 1500}), (Index{0, 1500}));
        QCOMPARE(next({Sought::Kind::Value, 3.0F}, {}), (Index{77, 0}));
        QCOMPARE(next({Sought::Kind::Value, 2.0F}, {}), Index());
    }

    void searchFindsTheExtremesThatStatisticsGive() {
        QVERIFY(holds([] {
            const Tensor tensor = drawTensor();
            const auto part = static_cast<ComplexPart>(draw(0, 3));
            const Statistics found = statistics(tensor, part, Job());
            for (const Element& extreme : {found.min, found.max})
                require(found.finite == 0 || findNext(tensor, {Sought::Kind::Value, extreme, part}, {}, Job()),
                        "found");
        }));
    }
};

LOUPE_TEST(StatisticsTest)
#include "statistics_test.moc"
