#include "engine/analysis/statistics.h"
#include "engine/ops/arrange.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/host.h"
#include "engine/ops/indexing.h"
#include "engine/ops/lines.h"
#include "engine/ops/products.h"
#include "engine/ops/reductions.h"
#include "engine/ops/windows.h"
#include "tests/support/checks.h"
#include "tests/support/validation.h"

#include <QTest>

#include <cmath>
#include <random>

using namespace loupe;
using namespace loupe::testing;
using enum Scalar;
using ops::Function;
using ops::Reduction;
using Kind = ops::BackendChoice::Kind;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

template <typename T>
Tensor listOf(Scalar type, const std::vector<T>& values) {
    return ops::copy(
        ops::fromHost(std::is_integral_v<T> ? Int64 : Float64, {std::ssize(values)}, std::as_bytes(std::span(values))),
        type);
}

/// Small whole numbers, so that there are ties, and sums are exact in any order.
Tensor wholeNumbers(Scalar type, const Shape& shape, std::int64_t low = -4, std::int64_t high = 4) {
    std::minstd_rand generator(static_cast<unsigned>(elementCount(shape)) + 1);
    std::vector<std::int64_t> values(elementCount(shape));
    std::ranges::generate(values, [&] { return low + static_cast<std::int64_t>(generator()) % (high - low + 1); });
    return ops::reshape(listOf(type, values), shape);
}

Tensor awkwardValues(Scalar type) {
    if (!isInexact(type))
        return listOf<std::int64_t>(type, {0,
                                           1,
                                           -1,
                                           2,
                                           -2,
                                           3,
                                           7,
                                           -7,
                                           31,
                                           32,
                                           64,
                                           127,
                                           128,
                                           255,
                                           2049,
                                           65'519,
                                           16'777'217,
                                           INT32_MAX,
                                           INT32_MIN,
                                           (1LL << 53) + 1,
                                           (1LL << 62) + (1LL << 38) + 1,
                                           INT64_MAX,
                                           INT64_MIN});
    return listOf<double>(type, {0,      -0.0,  notANumber, infinity,   -infinity,  1,    -1,    2,
                                 -2,     3,     0.5,        -0.5,       2.5,        0.1,  -0.37, 0.999,
                                 1.0001, 1e-6,  1e-20,      1e-7,       3.14159265, -7.3, 20,    88.5,
                                 -80,    255.9, 710,        65'520,     39'001,     1e9,  3e9,   -1e18,
                                 1e19,   1e30,  -1e30,      31415927.5, -5e9 - 0.75});
}

/// Where they first differ, or nothing. A GPU may take a subnormal number for zero.
std::string mismatch(const Tensor& got, const Tensor& wanted, double tolerance) {
    if (got.type() != wanted.type() || got.shape() != wanted.shape())
        return "the type or the shape differs";
    const std::vector<Element> found = ops::elements(got);
    for (std::size_t at = 0; const Element& element : ops::elements(wanted)) {
        const double a = toDouble(found[at]);
        const double b = toDouble(element);
        const bool isNear =
            isInexact(got.scalar()) && std::abs(a - b) <= tolerance * std::abs(b) + 2e-38 && std::isfinite(b);
        if (found[at] != element && !isNear && !(std::isnan(a) && std::isnan(b)))
            return fmt::format("element {} is {}, not {}", at, roundedText(found[at], 17), roundedText(element, 17));
        ++at;
    }
    return {};
}

} // namespace

/// Each shader against the CPU's kernel, under the validation layer.
class ShadersTest : public QObject {
    Q_OBJECT

    Job m_job;
    ops::Dispatcher m_onCpu{m_job};
    ops::Backends m_real;
    ops::Backends m_cramped; ///< With limits so low that every kernel here is cut into tiles.
    ops::Backends m_narrow;  ///< Without 64-bit types.
    QStringList m_faults;

    void agree(ops::Backends& backends, const std::string& name, const std::function<Tensor()>& work,
               double tolerance = 0) {
        const Tensor wanted = work();
        ops::KernelTiming timing;
        ops::Dispatcher onDevice(m_job, nullptr, &backends);
        onDevice.choice = {Kind::Vulkan};
        onDevice.timing = &timing;
        const Tensor got = work();
        const std::string problem = !timing.usedDevice() || !timing.fallback().empty()
                                        ? "it fell back: " + std::string(timing.fallback())
                                        : mismatch(got, wanted, tolerance);
        if (!problem.empty())
            m_faults << QString::fromStdString(name + (&backends == &m_cramped ? ", in tiles: " : ": ") + problem);
    }

    void agreeWholeAndInTiles(const std::string& name, const std::function<Tensor()>& work, double tolerance = 0) {
        agree(m_real, name, work, tolerance);
        agree(m_cramped, name, work, tolerance);
    }

private slots:
    void initTestCase() {
        startValidating();
        const kernel::DeviceInfo real = m_real.open({Kind::Vulkan});
        kernel::DeviceList list = ops::listDevices();
        list.devices[real.index].largestBinding = 16 << 10;
        list.devices[real.index].mostWork = 3000;
        m_cramped.pretend(list);
        list.devices[real.index] = real;
        list.devices[real.index].hasFloat64 = list.devices[real.index].hasInt64 = false;
        m_narrow.pretend(list);
    }

    void cleanup() {
        m_faults << takeValidationMessages();
        for (const QString& fault : m_faults.mid(0, 40))
            qWarning().noquote() << fault;
        QCOMPARE(std::exchange(m_faults, {}).size(), 0);
    }

    void everyFunctionOfEveryPairOfAwkwardValues() {
        for (int number = 1; number < static_cast<int>(Function::Where); ++number) {
            const auto function = static_cast<Function>(number);
            const bool lacksFloat64 = function == Function::Sin || function == Function::Cos ||
                                      function == Function::Erf || function == Function::Power;
            for (const Scalar type : {Float32, Float64, Int32, Int64, UInt64, UInt8, Bool}) {
                if (!kernel::isDefined(function, type) || (type == Float64 && lacksFloat64))
                    continue;
                const Tensor a = awkwardValues(type);
                const auto inputs = function < Function::Add ? std::vector{a} : std::vector{ops::unsqueeze(a, 1), a};
                agree(
                    m_real, fmt::format("{} of {}", kernel::nameOf(function), nameOf(type)),
                    [&] { return ops::map(function, type, inputs); },
                    type == Float64               ? 2e-15
                    : function == Function::Power ? 1e-5
                                                  : 6e-7);
            }
        }
    }

    void quotientsAndRootsOfWholeNumbersAreTheProcessors() {
        for (const Scalar type : {Float32, Float64}) {
            const Tensor numbers = ops::sequence(type, 1000, 1);
            for (const Function function : {Function::Divide, Function::TruncateDivide, Function::FloorDivide})
                agree(m_real, std::string(kernel::nameOf(function)),
                      [&] { return ops::map(function, type, {ops::unsqueeze(numbers, 1), numbers}); });
            agree(m_real, "sqrt", [&] { return ops::map(Function::Sqrt, type, {numbers}); });
        }
    }

    void everyCastIsExactWithoutAnyWideType() {
        const auto types = {Bool, Int8, UInt16, Int32, UInt32, Int64, UInt64, Float16, BFloat16, Float32, Float64};
        for (const Scalar from : types) {
            const Tensor values = awkwardValues(from);
            for (const Scalar to : types)
                agree(m_narrow, fmt::format("{} to {}", nameOf(from), nameOf(to)),
                      [&] { return ops::copy(values, to); });
        }
        const Tensor halves = ops::reinterpret(ops::sequence(UInt16, 65'536), Float16);
        agree(m_narrow, "every float16", [&] { return ops::copy(halves, Float32); });
        const Tensor ties = ops::map(Function::Multiply, Float32, {ops::copy(halves, Float32), ops::scalar(1.5)});
        agree(m_narrow, "ties between them", [&] { return ops::copy(ties, Float16); });
    }

    void anyStridesAndBroadcasts() {
        for (const Scalar type : {Float32, Float16, Bool}) {
            const Tensor a = wholeNumbers(type, {96, 128});
            const Tensor b = wholeNumbers(type, {128, 96});
            const Tensor flat = wholeNumbers(type, {9999});
            const std::string name(nameOf(type));
            agreeWholeAndInTiles(name + " across",
                                 [&] { return ops::map(Function::Add, type, {a, ops::reverseAxes(b)}); });
            agreeWholeAndInTiles(name + " where", [&] {
                return ops::map(Function::Where, type, {ops::flip(a, {0, 1}), ops::select(a, 0, 3), ops::scalar(1.0)});
            });
            agreeWholeAndInTiles(name + " in place, beside what must stay", [&] {
                const Tensor own = ops::copy(flat);
                const Tensor part = own.viewAs(own.layout().sliced(0, 3, 3000, 3));
                ops::mapInto(part, Function::Maximum, type, {part, ops::narrow(flat, 0, 1, 3000)});
                ops::copyInto(ops::narrow(own, 0, 9000, 998), ops::scalar(true));
                return own;
            });
        }
        const Tensor small = wholeNumbers(Int32, {30, 20});
        agreeWholeAndInTiles("pad", [&] { return ops::pad(small, {{2, 40}, {1, 50}}, ops::Border::Reflect); });
        agreeWholeAndInTiles("tile", [&] { return ops::tile(small, {3, 2, 5}); });
        agreeWholeAndInTiles("one-hot", [&] { return ops::oneHot(small, 9); });
        agreeWholeAndInTiles("range", [&] { return ops::realSequence(Float32, 9001, 0.3, 0.1); });
    }

    void reductionsKeepNanAndTheFirstOfEquals() {
        const Tensor values = wholeNumbers(Float32, {5, 700, 9});
        ops::copyInto(values.viewAs({{3}, {4 * 1777}, 4 * 300}), ops::scalar(notANumber));
        ops::copyInto(values.viewAs({{2}, {4 * 9001}, 4 * 20'000}), ops::scalar(-infinity));
        const Tensor turned = ops::flip(ops::reverseAxes(values), {1});
        const Tensor integers = wholeNumbers(Int32, {40'001});
        for (const Reduction reduction :
             {Reduction::Sum, Reduction::Min, Reduction::Max, Reduction::ArgMin, Reduction::ArgMax}) {
            const std::string name(kernel::nameOf(reduction));
            for (const Axes& axes : {Axes{1}, {2}, {0, 1, 2}})
                agreeWholeAndInTiles(name, [&] { return ops::reduce(reduction, turned, {axes, true}, Float32); });
            agreeWholeAndInTiles(name + " of integers", [&] { return ops::reduce(reduction, integers, {}, Int64); });
            agree(m_narrow, name + " of int32", [&] { return ops::reduce(reduction, integers, {}, Int32); });
        }
        const Tensor halves = wholeNumbers(Float16, {9000, 3}, 0, 4);
        agreeWholeAndInTiles("sum of float16", [&] { return ops::reduce(Reduction::Sum, halves, {Axes{0}}, Float16); });
        agreeWholeAndInTiles("product", [&] { return ops::reduce(Reduction::Product, values, {Axes{0}}, Float32); });
        agreeWholeAndInTiles("variance", [&] { return ops::variance(values, {Axes{1}}, 1, Float32); }, 1e-6);
        agreeWholeAndInTiles("all", [&] { return ops::all(values, {Axes{2}}); });
    }

    void softmaxAndRunningSumsOfAnyLength() {
        for (const Shape& shape : {Shape{300, 5}, {3, 700}, {2, 17'001}}) {
            const Tensor values = wholeNumbers(Float32, shape);
            ops::copyInto(values.viewAs({.offset = 4}), ops::scalar(-infinity));
            for (const int axis : {0, 1}) {
                const std::string name = fmt::format(" of {} along {}", shape[1], axis);
                agreeWholeAndInTiles("cumsum" + name, [&] { return ops::cumulativeSum(values, axis, Float32); });
                agreeWholeAndInTiles("softmax" + name, [&] { return ops::softmax(values, axis, false); }, 1e-5);
            }
            agreeWholeAndInTiles("its logarithm", [&] { return ops::softmax(values, 1, true); }, 1e-4);
        }
        const Tensor tall = wholeNumbers(Int64, {600, 40});
        agreeWholeAndInTiles("cumsum down", [&] { return ops::cumulativeSum(tall, 0, Int64); });
    }

    void gatherAndScatterInWhichTheLastWins() {
        const Tensor rows = wholeNumbers(Int64, {5000}, -300, 299);
        const Tensor columns = wholeNumbers(Int64, {5000}, -3, 2);
        for (const Scalar type : {Float32, Int64, UInt8}) {
            const Tensor table = ops::flip(wholeNumbers(type, {300, 70}, 0, 200), {0});
            const Tensor values = wholeNumbers(type, {5000}, 0, 200);
            const auto scattered = [&](bool accumulate) {
                const Tensor own = ops::copy(table);
                ops::Picks::at(ops::flip(own, {1}), {0, 1}, {rows, columns}, 0).scatter(values, accumulate);
                return own;
            };
            const std::string name(nameOf(type));
            agreeWholeAndInTiles("rows of " + name,
                                 [&] { return ops::Picks::slices(table, 0, ops::narrow(rows, 0, 0, 99)).gather(); });
            agreeWholeAndInTiles("scatter of " + name, [&] { return scattered(false); });
            if (type == Float32)
                agreeWholeAndInTiles("sums", [&] { return scattered(true); });
        }
    }

    void productsOfEverySize() {
        for (const auto& [left, right] : std::initializer_list<std::pair<Shape, Shape>>{
                 {{70, 33}, {33, 130}}, {{4, 1, 3, 5}, {2, 5, 2}}, {{2, 9000}, {9000, 3}}, {{24, 9000}, {9000, 24}}}) {
            const Tensor a = wholeNumbers(Float32, left);
            const Tensor b = wholeNumbers(Float32, right);
            agree(m_real, fmt::format("depth {}", left.back()), [&] { return ops::matmul(a, b, Float32); });
        }
        const Tensor a = wholeNumbers(Float32, {1030, 19});
        agree(m_real, "large tiles", [&] { return ops::matmul(a, ops::reverseAxes(a), Float32); });
        const Tensor b = wholeNumbers(Float32, {90, 100});
        for (const Scalar type : {Float32, Float64, Int32})
            agreeWholeAndInTiles(std::string(nameOf(type)), [&] { return ops::matmul(ops::reverseAxes(b), b, type); });
    }

    void windowsWithPaddingStridesAndDilation() {
        const Tensor images = wholeNumbers(Float32, {2, 4, 70, 75});
        const kernel::Window window = {{{3, 2, 1, 1, 2}, {2, 1, 2, 3, 0}}};
        for (const std::int64_t groups : {1, 4}) {
            const Tensor filters = wholeNumbers(Float32, {groups == 1 ? 10 : 8, 4 / groups, 3, groups == 1 ? 3 : 2});
            const Tensor results = ops::convolve(images, filters, window, groups, Float32);
            agreeWholeAndInTiles("convolution",
                                 [&] { return ops::convolve(images, filters, window, groups, Float32); });
            agree(m_real, "its reverse",
                  [&] { return ops::convolveTransposed(results, filters, window, groups, {70, 75}, Float32); });
        }
        agreeWholeAndInTiles("a window as large as the image",
                             [&] { return ops::convolve(images, images, {}, 1, Float32); });
        ops::copyInto(images.viewAs({{9}, {4 * 1777}}), ops::scalar(notANumber));
        const kernel::Window pooling = {{{3, 2, 1, 1, 1}, {2, 1, 2, 1, 0}}};
        for (const auto kind : {ops::Pooling::Max, ops::Pooling::AverageOfImage, ops::Pooling::AverageWithPadding})
            agreeWholeAndInTiles("pooling", [&] { return ops::pool(images, kind, pooling).values; }, 3e-7);
        agreeWholeAndInTiles("positions",
                             [&] { return ops::pool(images, ops::Pooling::Max, pooling, true).positions; });
    }

    void statisticsAndHistogramsDownloadNoElement() {
        for (const Scalar type : {Float32, BFloat16, Int32}) {
            const Tensor onHost = wholeNumbers(type, {300, 500}, 90, 110);
            ops::copyInto(ops::narrow(onHost, 0, 7, 1), ops::scalar(0.0));
            if (isInexact(type)) {
                ops::copyInto(ops::narrow(onHost, 0, 1, 2), ops::scalar(notANumber));
                ops::copyInto(ops::narrow(onHost, 0, 299, 1), ops::scalar(-infinity));
            }
            for (ops::Backends* backends : {&m_real, &m_cramped}) {
                ops::Dispatcher dispatcher(m_job, nullptr, backends);
                dispatcher.choice = {Kind::Vulkan};
                const Tensor onDevice = ops::copy(onHost);
                const auto view = [](const Tensor& all) { return ops::reverseAxes(ops::narrow(all, 1, 1, 400)); };
                Traffic traffic;
                const ScopedValue counting(Traffic::counted, &traffic);
                const Statistics got = statistics(view(onDevice), ComplexPart::Real, m_job);
                const Statistics wanted = statistics(view(onHost), ComplexPart::Real, m_job);
                QVERIFY(std::tie(got.finite, got.nan, got.inf, got.zeros, got.min, got.max) ==
                        std::tie(wanted.finite, wanted.nan, wanted.inf, wanted.zeros, wanted.min, wanted.max));
                QCOMPARE(got.mean, wanted.mean);
                QCOMPARE(got.std, wanted.std);
                QCOMPARE(histogram(view(onDevice), ComplexPart::Real, 92.3, 110, 8, m_job).counts,
                         histogram(view(onHost), ComplexPart::Real, 92.3, 110, 8, m_job).counts);
                QCOMPARE(traffic.downloads, 0);
            }
        }
    }
};

LOUPE_TEST(ShadersTest)
#include "shaders_test.moc"
