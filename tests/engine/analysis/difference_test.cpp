#include "engine/analysis/alignment.h"
#include "engine/analysis/change.h"
#include "engine/analysis/error_maps.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <cmath>
#include <random>

using namespace loupe;
using namespace loupe::testing;

class DifferenceTest : public QObject {
    Q_OBJECT

    static constexpr double infinity = std::numeric_limits<double>::infinity();

    static Tensor doubles(const std::vector<double>& values, Shape shape = {}) {
        return tensorOf(Scalar::Float64, values, std::move(shape));
    }

    static std::vector<double> noise(std::size_t count, unsigned seed) {
        std::mt19937 engine(seed);
        std::vector<double> values(count);
        std::ranges::generate(values, [&] { return std::normal_distribution()(engine); });
        return values;
    }

private slots:
    void theChangeInOnePassIsTheRelativeError() {
        forEachSimdTarget([] {
            QVERIFY(holds([] {
                const Scalar type = std::array{Scalar::Float16, Scalar::BFloat16, Scalar::Float32}.at(draw(0, 2));
                const Shape shape = {draw(1, 9), draw(0, 20) == 0 ? 20'000 : draw(1, 30)};
                const auto drawn = [&](std::uint32_t state, bool hasNan) {
                    std::vector<std::uint16_t> halves(elementCount(shape) * sizeOf(type) / 2);
                    for (std::uint16_t& bits : halves) // Finite in any of the types.
                        bits = (state = state * 1664525 + 1013904223) >> 16 & 0xbbff;
                    halves.back() = hasNan ? 0x7fff : halves.back();
                    const SourcePtr bytes =
                        memorySource({reinterpret_cast<const char*>(halves.data()), 2 * halves.size()});
                    return Tensor::over(bytes, type, shape).viewAs(Layout::columnMajor(shape, sizeOf(type), 0));
                };
                const Tensor earlier = drawn(1, false);
                const Tensor now = drawn(2, false);
                const Change change = changeOf(earlier, now, Job());
                const double wanted = differenceOf(earlier, now, {}, Job()).relativeError;
                require(std::abs(change.relative.value_or(0) / wanted - 1) < 1e-12, "the change");
                require(change.now.std == statistics(now, ComplexPart::Magnitude, Job()).std, "the statistics");
                require(changeOf(now, now, Job()).relative == 0.0, "no change");
                require(!changeOf(drawn(1, true), now, Job()).relative &&
                            !changeOf(now, drawn(1, true), Job()).relative,
                        "NaN");
            }));
        });
    }

    void agreesWithPlainLoopsOnAnyViews() {
        forEachSimdTarget([] {
            QVERIFY(holds([] {
                const Shape shape = {draw(1, 6), draw(1, 9), draw(1, 5)};
                const std::vector<double> wide = noise(elementCount(shape), draw(0, 99));
                const Tensor whole = tensorOf(Scalar::Float32, std::vector<float>(wide.begin(), wide.end()), shape);
                const Tensor a = whole.viewAs(drawView(whole.layout()));
                if (a.count() == 0)
                    return;
                const Tensor flat = doubles(noise(a.count(), 100));
                const Tensor b = flat.viewAs(Layout::columnMajor(a.shape(), 8));
                const std::vector<double> x = valuesOneByOne(a);
                const std::vector<double> y = valuesOneByOne(b);
                double errors = 0, squaresA = 0, squaresB = 0, products = 0, largest = 0;
                std::int64_t mismatches = 0;
                for (std::size_t at = 0; at < x.size(); ++at) {
                    errors += (x[at] - y[at]) * (x[at] - y[at]);
                    squaresA += x[at] * x[at];
                    squaresB += y[at] * y[at];
                    products += x[at] * y[at];
                    largest = std::max(largest, std::abs(x[at] - y[at]));
                    mismatches += std::abs(x[at] - y[at]) > 0.3 + 0.5 * std::abs(y[at]);
                }
                const Difference found = differenceOf(a, b, {0.5, 0.3}, Job());
                require(found.mismatches == mismatches && found.maxAbs == largest, "the counts");
                require(std::abs(found.relativeError / std::sqrt(errors / squaresA) - 1) < 1e-12, "the error");
                require(std::abs(found.cosine.value() - products / std::sqrt(squaresA * squaresB)) < 1e-12, "cosine");
                const std::int64_t worst = positionOf(a.shape(), found.worst.value());
                require(std::abs(x[worst] - y[worst]) == largest, "the worst");
            }));
        });
    }

    void findsOneElementInLargeTensorsThatRunAcrossEachOther() {
        std::vector<double> values(std::size_t{1100} * 700);
        const Tensor a = doubles(values, {1100, 700});
        values[650 * 1100 + 1030] = 2;
        const Difference found =
            differenceOf(a, doubles(values).viewAs(Layout::columnMajor({1100, 700}, 8)), {}, Job());
        QCOMPARE(found.mismatches, 1);
        QCOMPARE(found.worst, (Index{1030, 650}));
        QCOMPARE(found.relativeError, infinity);
        QVERIFY(!found.cosine);
    }

    void nanMatchesNanAndIsWorstAgainstANumber() {
        const Tensor a = doubles({std::nan(""), infinity, 3, 1, infinity});
        const Tensor b = doubles({std::nan(""), infinity, 100, std::nan(""), 5});
        const Difference found = differenceOf(a, b, {1e9, 0}, Job());
        QCOMPARE(found.mismatches, 2);
        QCOMPARE(found.maxAbs, 97);
        QCOMPARE(found.worst, Index{3});
        QCOMPARE(valuesOneByOne(loupe::errorOf(a, b)).at(1), 0);
    }

    void noScaleIsTooLargeOrTooSmall() {
        for (const double scale : {1e-320, 1e-200, 1e200, 4e307}) {
            const Difference found =
                differenceOf(doubles({3 * scale, 4 * scale}), doubles({3 * scale, -4 * scale}), {}, Job());
            QCOMPARE(found.relativeError, 1.6);
            QCOMPARE(found.cosine.value(), -0.28);
        }
    }

    void largeIntegersAreComparedExactly() {
        constexpr std::int64_t large = std::int64_t{1} << 62;
        const Tensor a = tensorOf<std::int64_t>(Scalar::Int64, {large, large + 1});
        const Difference found =
            differenceOf(a, tensorOf<std::uint64_t>(Scalar::UInt64, {large, large + 4}), {}, Job());
        QCOMPARE(found.mismatches, 1);
        QCOMPARE(found.maxAbs, 3);
        QCOMPARE(differenceOf(a, doubles({0x1p62, 0x1p62}), {}, Job()).worst, Index{1});
    }

    void aRearrangementIsToldFromDamage() {
        using enum Transform::Kind;
        const std::vector<double> original = noise(std::size_t{24} * 24, 1);
        const std::vector<double> other = noise(original.size(), 2);
        std::vector<double> turned = original;
        std::vector<double> interleaved = original;
        for (int row = 0; row < 24; ++row) {
            for (int column = 0; column < 24; ++column) {
                const double value = original[row * 24 + column] + other[row * 24 + column] / 10;
                turned[column * 24 + row] = value;
                interleaved[(row / 8 * 8 + row % 4 * 2 + row % 8 / 4) * 24 + column] = value;
            }
        }
        const auto aligned = [](const std::vector<double>& a, const std::vector<double>& b) {
            return align(doubles(a, {24, 24}), doubles(b, {24, 24}), {}, Job()).value();
        };
        QCOMPARE(aligned(original, turned).transform.kind, Transpose);
        QCOMPARE(aligned(original, interleaved).transform.kind, InterleavedRows);
        QCOMPARE(aligned(interleaved, original).transform.kind, SplitRows);
        QCOMPARE(aligned(original, interleaved).transform.headRows, 8);
        QVERIFY(aligned(original, interleaved).difference.relativeError < 0.12);
        QCOMPARE(aligned(original, other).transform.kind, None);
        QVERIFY(!align(doubles(original, {12, 48}), doubles(other, {48, 12}), {}, Job()));
    }

    void blocksShowWhatAnOutlierZeroed() {
        const Tensor before = doubles({100, 3, 1, 4, 1, 0, 1, 0}, {4, 2});
        const Tensor after = doubles({100, 3, 0, 3, 0, 0, 0, 0}, {4, 2});
        const Tensor zeroed = zeroedPerBlock(before, after, {0, 4});
        QCOMPARE(valuesOneByOne(zeroed), (std::vector<double>{0.75, 0}));
        QCOMPARE(valuesOneByOne(errorPerBlock(before, after, {0, 4})).at(1), double{0.2F});
        QCOMPARE(valuesOneByOne(spreadOver(zeroed, {0, 4})), (std::vector<double>{0.75, 0, 0.75, 0, 0.75, 0, 0.75, 0}));
    }
};

LOUPE_TEST(DifferenceTest)
#include "difference_test.moc"
