#include "engine/ops/dispatcher.h"
#include "engine/ops/host.h"
#include "engine/ops/indexing.h"
#include "engine/ops/linear_algebra.h"
#include "engine/ops/lines.h"
#include "engine/ops/products.h"
#include "engine/ops/windows.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <QTest>

#include <cmath>
#include <numeric>
#include <random>

using namespace loupe;
using namespace loupe::testing;
using ops::Function;
using ops::Reduction;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

std::vector<double> valuesOf(const Tensor& tensor) {
    std::vector<double> values;
    for (const Element& element : ops::elements(tensor))
        values.push_back(toDouble(element, ComplexPart::Real));
    return values;
}

Tensor inMemory(Scalar type, const Shape& shape, const std::vector<double>& values) {
    return ops::copy(ops::fromHost(Scalar::Float64, shape, std::as_bytes(std::span(values))), type);
}

/// Small whole numbers, so that sums of products are exact in any order.
Tensor wholeNumbers(Scalar type, const Shape& shape) {
    std::minstd_rand generator(static_cast<unsigned>(elementCount(shape)) + 1);
    std::vector<double> values(elementCount(shape));
    std::ranges::generate(values, [&] { return static_cast<double>(generator() % 9) - 4; });
    return inMemory(type, shape, values);
}

/// Where they first differ, or nothing.
std::string mismatch(const Tensor& got, const std::vector<double>& wanted, double tolerance = 0) {
    const std::vector<double> values = valuesOf(got);
    for (std::size_t at = 0; at < wanted.size(); ++at) {
        const double gap = std::abs(values.at(at) - wanted[at]);
        const bool near = std::isfinite(gap) && gap <= tolerance * std::max(std::abs(wanted[at]), 1e-30);
        if (values[at] != wanted[at] && !near && !(std::isnan(values[at]) && std::isnan(wanted[at])))
            return fmt::format("element {} of {} is {}, not {}", at, got.type().name(), values[at], wanted[at]);
    }
    return {};
}

std::vector<double> awkwardValues() {
    std::vector<double> values = {0,     notANumber, infinity, -infinity, 1e-20, -1e-40, 1e30,
                                  -1e30, 88.5,       -104,     710,       39001, 2.5,    -0.5};
    for (int step = -40; step < 43; ++step)
        values.push_back(step * 0.37);
    return values;
}

} // namespace

/// Each kernel against plain loops, on every instruction set that this processor has.
class KernelsTest : public QObject {
    Q_OBJECT

    Job m_job;
    ops::Dispatcher m_dispatcher{m_job};

private slots:
    void resultsLargerThanTheCachesAreWhole() {
        constexpr std::int64_t side = 2901; // Odd, so that rows start anywhere in a cache line.
        const Tensor ramp = ops::reshape(ops::sequence(Scalar::Float32, side * side), {side, side});
        const auto inRows = [](const Tensor& whole, const std::function<Tensor(Range)>& part) {
            return std::ranges::all_of(std::array{Range{0, side / 2}, Range{side / 2, side}}, [&](Range rows) {
                return ops::allEqual(ops::narrow(whole, 0, rows.begin, rows.size()), part(rows), whole.scalar());
            });
        };
        for (const Tensor& input : {ramp, ops::swapAxes(ramp, 0, 1)}) {
            for (const auto& op : std::initializer_list<std::function<Tensor(const Tensor&)>>{
                     [](const Tensor& x) { return ops::copy(x); },
                     [](const Tensor& x) { return ops::copy(x, Scalar::Int64); },
                     [](const Tensor& x) { return ops::map(Function::Sqrt, Scalar::Float32, {x}); },
                     [&](const Tensor& x) {
                         return ops::map(Function::Add, Scalar::Float32, {x, ops::select(ramp, 0, 1)});
                     }})
                QVERIFY(
                    inRows(op(input), [&](Range rows) { return op(ops::narrow(input, 0, rows.begin, rows.size())); }));
        }
        const Tensor taken = ops::Picks::slices(ramp, 0, ops::sequence(Scalar::Int64, side, side - 1, -1)).gather();
        QVERIFY(ops::allEqual(taken, ops::flip(ramp, {0}), Scalar::Float32));
    }

    void aWeightThatProductsComeBackToIsKeptUntilItIsIdleOrChanged() {
        const Job job;
        ops::Backends backends;
        const ops::Dispatcher dispatcher(job, nullptr, &backends);
        const Tensor weight = tensorOf<float>(Scalar::Float32, {1, 2, 3, 4}, {2, 2});
        const auto product = [&] {
            return valuesOf(ops::matmul(inMemory(Scalar::Float32, {2}, {1, 10}), weight, Scalar::Float32));
        };
        for (const std::int64_t kept : {0, 16, 16}) {
            QCOMPARE(product(), std::vector<double>({31, 42}));
            QCOMPARE(backends.weights().bytes(), kept);
        }
        ops::copyInto(ops::select(weight, 0, 0), ops::scalar(5.0));
        for (const std::int64_t kept : {0, 16}) {
            QCOMPARE(product(), std::vector<double>({35, 45}));
            QCOMPARE(backends.weights().bytes(), kept);
        }
        for (const std::int64_t kept : {16, 0}) {
            backends.rest();
            QCOMPARE(backends.weights().bytes(), kept);
        }
        kernel::KeptWeights tight(15);
        for (int turn = 0; turn < 2; ++turn)
            QVERIFY(tight.inMemory(kernel::MatMul{}, {&weight, 1}, job).empty());
    }

    void functionsAgreeWithTheStandardLibrary() {
        using Reference = double (*)(double, double);
        const std::initializer_list<std::pair<Function, Reference>> functions = {
            {Function::Sqrt, [](double a, double) { return std::sqrt(a); }},
            {Function::Exp, [](double a, double) { return std::exp(a); }},
            {Function::Log, [](double a, double) { return std::log(a); }},
            {Function::Sin, [](double a, double) { return std::sin(a); }},
            {Function::Cos, [](double a, double) { return std::cos(a); }},
            {Function::Tanh, [](double a, double) { return std::tanh(a); }},
            {Function::Sigmoid, [](double a, double) { return 1 / (1 + std::exp(-a)); }},
            {Function::Erf, [](double a, double) { return std::erf(a); }},
            {Function::Relu, [](double a, double) { return a < 0 ? 0 : a; }},
            {Function::Floor, [](double a, double) { return std::floor(a); }},
            {Function::Round, [](double a, double) { return std::nearbyint(a); }},
            {Function::IsFinite, [](double a, double) { return std::isfinite(a) ? 1.0 : 0; }},
            {Function::Add, [](double a, double b) { return a + b; }},
            {Function::Divide, [](double a, double b) { return a / b; }},
            {Function::Power, [](double a, double b) { return std::pow(a, b); }},
            {Function::Maximum, [](double a, double b) { return std::isnan(a) || a > b ? a : b; }},
            {Function::LessEqual, [](double a, double b) { return a <= b ? 1.0 : 0; }},
        };
        forEachSimdTarget([&] {
            for (const Scalar type : {Scalar::Float32, Scalar::Float64}) {
                const Tensor a = inMemory(type, {std::ssize(awkwardValues())}, awkwardValues());
                const Tensor b = ops::flip(a, {0});
                for (const auto& [function, reference] : functions) {
                    std::vector<double> wanted = valuesOf(a);
                    std::ranges::transform(wanted, valuesOf(b), wanted.begin(), reference);
                    const Tensor got =
                        ops::map(function, type, function < Function::Add ? std::vector{a} : std::vector{a, b});
                    const std::string problem = mismatch(got, valuesOf(inMemory(type, a.shape(), wanted)),
                                                         type == Scalar::Float32 ? 1e-6 : 1e-14);
                    QVERIFY2(problem.empty(), fmt::format("{}: {}", kernel::nameOf(function), problem).c_str());
                }
            }
        });
    }

    void narrowFloatsRoundToNearestEvenAndKeepNan() {
        const std::vector<double> given = {1 + 0x1p-11, 1 + 0x3p-11, 65519,     65520, 0x1p-24,
                                           0x1p-25,     notANumber,  -infinity, 257,   259};
        forEachSimdTarget([&] {
            const Tensor many = ops::broadcastTo(inMemory(Scalar::Float32, {10}, given), {7, 10});
            const auto through = [&](Scalar type) {
                return ops::copy(ops::copy(ops::copy(many), type), Scalar::Float32);
            };
            QCOMPARE(mismatch(through(Scalar::Float16),
                              {1, 1 + 0x1p-9, 65504, infinity, 0x1p-24, 0, notANumber, -infinity, 257, 259}),
                     "");
            QCOMPARE(mismatch(through(Scalar::BFloat16),
                              {1, 1, 65536, 65536, 0x1p-24, 0x1p-25, notANumber, -infinity, 256, 260}),
                     "");
        });
    }

    void anyViewIsCopiedExactly() {
        forEachSimdTarget([] {
            QVERIFY(holds([] {
                const auto type =
                    std::array{Scalar::Int8, Scalar::Float16, Scalar::Float32, Scalar::Int64}.at(draw(0, 3));
                const Tensor whole = wholeNumbers(type, {draw(1, 3), draw(1, 40), draw(1, 40)});
                const Tensor view = whole.viewAs(drawView(whole.layout()));
                require(valuesOf(ops::copy(view, draw(0, 1) == 0 ? type : Scalar::Float64)) == valuesOf(view),
                        "the values");
            }));
        });
    }

    void linesAreReducedAndSorted() {
        forEachSimdTarget([] {
            for (const Scalar type : {Scalar::Int32, Scalar::Float32, Scalar::Float64})
                for (const Shape& shape : {Shape{3, 5}, Shape{37, 301}, Shape{2, 9000}})
                    for (const int axis : {0, 1})
                        checkLines(wholeNumbers(type, shape), axis);
        });
    }

    void aNanIsTheExtremeAndSortsLast() {
        forEachSimdTarget([] {
            for (const std::int64_t place : {0, 77, 298}) {
                const Tensor line = wholeNumbers(Scalar::Float32, {300});
                ops::copyInto(ops::narrow(line, 0, place, 2), inMemory(Scalar::Float32, {2}, {notANumber, infinity}));
                QCOMPARE(mismatch(ops::reduce(Reduction::Min, line, {}, Scalar::Float32), {notANumber}), "");
                QCOMPARE(ops::integers(ops::reduce(Reduction::ArgMax, line, {}, Scalar::Float32)), Index{place});
                QCOMPARE(mismatch(ops::narrow(ops::sort(line, 0), 0, 297, 3), {4, infinity, notANumber}), "");
            }
        });
    }

    void matricesOfEveryShapeAndOrderMultiply() {
        for (const Shape& size : {Shape{1, 5000, 1}, Shape{7, 33, 1}, Shape{1, 33, 70}, Shape{5, 3, 2},
                                  Shape{53, 530, 19}, Shape{14, 9, 341}}) {
            const Tensor a = wholeNumbers(Scalar::Float64, {size[0], size[1]});
            const Tensor b = wholeNumbers(Scalar::Float64, {size[1], size[2]});
            const std::vector<double> left = valuesOf(a);
            const std::vector<double> right = valuesOf(b);
            std::vector<double> wanted(size[0] * size[2]);
            for (std::int64_t at = 0; at < std::ssize(wanted); ++at)
                for (std::int64_t inner = 0; inner < size[1]; ++inner)
                    wanted[at] += left[at / size[2] * size[1] + inner] * right[inner * size[2] + at % size[2]];
            forEachSimdTarget([&] {
                for (const Scalar type : {Scalar::Float32, Scalar::Float64, Scalar::Int64})
                    for (const int turned : {0, 1, 2, 3})
                        QCOMPARE(mismatch(ops::matmul(ops::copy(a, type, {turned % 2, 1 - turned % 2}),
                                                      ops::copy(b, type, {turned / 2, 1 - turned / 2}), type),
                                          wanted),
                                 "");
            });
        }
    }

    void convolutionSumsWhatLiesUnderEachTap_data() {
        QTest::addColumn<Shape>("image");
        QTest::addColumn<ops::Window>("window");
        const auto row = [](const char* name, const Shape& image, kernel::WindowAxis down, kernel::WindowAxis across) {
            QTest::newRow(name) << image << ops::Window{down, across};
        };
        const kernel::WindowAxis same{.size = 3, .before = 1, .after = 1};
        const kernel::WindowAxis halving{.size = 3, .stride = 2, .before = 1, .after = 1};
        row("dilated", {2, 4, 9, 23}, halving, {.size = 2, .dilation = 2, .before = 2});
        row("every second", {1, 4, 9, 41}, halving, halving);
        row("every third", {1, 4, 5, 20}, same, {.size = 2, .stride = 3, .after = 3});
        row("as large as the image", {2, 4, 7, 7}, same, same);
        row("as wide, but not as high", {1, 4, 6, 5}, {.size = 2, .before = 3, .after = 2}, {.size = 4, .after = 3});
        row("taps beside the image", {1, 2, 3, 2}, same, {.size = 3, .dilation = 5, .before = 5, .after = 5});
        row("tiles that start within a row", {1, 600, 13, 11}, same, same);
    }

    void convolutionSumsWhatLiesUnderEachTap() {
        QFETCH(Shape, image);
        QFETCH(ops::Window, window);
        const Tensor images = wholeNumbers(Scalar::Float32, image);
        const Shape filter = {image[1] / 2, window[0].size, window[1].size};
        const Tensor filters = wholeNumbers(Scalar::Float32, {14, filter[0], filter[1], filter[2]});
        Shape shape = {image[0], 14};
        for (int axis = 2; const kernel::WindowAxis& along : window)
            shape.push_back((image[axis++] + along.before + along.after - along.reach()) / along.stride + 1);
        const std::vector<double> pixels = valuesOf(images);
        const std::vector<double> taps = valuesOf(filters);
        std::vector<double> wanted(elementCount(shape));
        for (std::int64_t at = 0; at < std::ssize(wanted); ++at) {
            const Index out = indexAt(shape, at);
            for (std::int64_t tap = 0; tap < elementCount(filter); ++tap) {
                const Index under = indexAt(filter, tap);
                const Index in = {out[0], out[1] / 7 * filter[0] + under[0],
                                  out[2] * window[0].stride + under[1] * window[0].dilation - window[0].before,
                                  out[3] * window[1].stride + under[2] * window[1].dilation - window[1].before};
                if (in[2] >= 0 && in[2] < image[2] && in[3] >= 0 && in[3] < image[3])
                    wanted[at] += pixels[positionOf(image, in)] * taps[out[1] * elementCount(filter) + tap];
            }
        }
        forEachSimdTarget(
            [&] { QCOMPARE(mismatch(ops::convolve(images, filters, window, 2, Scalar::Float32), wanted), ""); });
    }

    void solvingUndoesAProduct() {
        forEachSimdTarget([] {
            const Tensor a = wholeNumbers(Scalar::Float64, {40, 40});
            const Tensor x = ops::sequence(Scalar::Float64, 40, 1);
            QCOMPARE(
                mismatch(ops::solve(a, ops::matmul(a, x, Scalar::Float64), true, Scalar::Float64), valuesOf(x), 1e-9),
                "");
            const Tensor squares =
                ops::eigenvalues(ops::matmul(a, ops::reverseAxes(a), Scalar::Float64), Scalar::Float64);
            QCOMPARE(mismatch(ops::flip(ops::singularValues(a, Scalar::Float64), {0}),
                              valuesOf(ops::map(Function::Sqrt, Scalar::Float64, {squares})), 1e-6),
                     "");
        });
    }

private:
    static void checkLines(const Tensor& matrix, int axis) {
        const Scalar type = matrix.scalar();
        std::vector<double> sums, least, places, sorted, shares;
        const std::vector<double> all = valuesOf(ops::swapAxes(matrix, axis, 1));
        for (auto start = all.begin(); start != all.end(); start += matrix.shape()[axis]) {
            std::vector<double> line(start, start + matrix.shape()[axis]);
            sums.push_back(std::accumulate(line.begin(), line.end(), 0.0));
            least.push_back(std::ranges::min(line));
            places.push_back(static_cast<double>(std::ranges::max_element(line) - line.begin()));
            const double total =
                std::accumulate(line.begin(), line.end(), 0.0, [](double sum, double x) { return sum + std::exp(x); });
            std::ranges::transform(line, std::back_inserter(shares), [&](double x) { return std::exp(x) / total; });
            std::ranges::sort(line);
            sorted.insert(sorted.end(), line.begin(), line.end());
        }
        const ops::Over over{Axes{axis}};
        QCOMPARE(mismatch(ops::reduce(Reduction::Sum, matrix, over, type), sums), "");
        QCOMPARE(mismatch(ops::reduce(Reduction::Min, matrix, over, type), least), "");
        QCOMPARE(mismatch(ops::reduce(Reduction::ArgMax, matrix, over, type), places), "");
        QCOMPARE(mismatch(ops::swapAxes(ops::sort(matrix, axis), axis, 1), sorted), "");
        if (isInexact(type))
            QCOMPARE(mismatch(ops::swapAxes(ops::softmax(matrix, axis), axis, 1), shares, 1e-5), "");
    }
};

LOUPE_TEST(KernelsTest)
#include "kernels_test.moc"
