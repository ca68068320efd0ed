#include "engine/analysis/tile.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <cmath>
#include <numeric>
#include <random>

using namespace loupe;
using namespace loupe::testing;

namespace {

template <typename T>
Tensor drawNumbers(Scalar type, const Shape& shape) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 3> odd = {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
    std::mt19937 random(draw(0, 1'000'000));
    std::vector<T> values(elementCount(shape));
    const std::uint32_t rarity = draw(0, 1) == 0 ? 6 : 400;
    std::ranges::generate(
        values, [&] { return random() % rarity == 0 ? odd[random() % 3] : static_cast<T>(random() % 200) - 100; });
    const Tensor whole = tensorOf(type, values, shape);
    return whole.viewAs(drawView(whole.layout()));
}

Slicing drawSlicing(const Shape& shape) {
    Slicing slicing;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        slicing.position.push_back(draw(0, shape[axis] - 1));
    Axes free(shape.size());
    std::iota(free.begin(), free.end(), 0);
    const auto take = [&] {
        std::swap(free[draw(0, std::ssize(free) - 1)], free.back());
        const int axis = free.back();
        free.pop_back();
        return axis;
    };
    slicing.rowAxis = draw(0, 5) > 0 ? take() : Slicing::none;
    slicing.columnAxis = draw(0, 5) > 0 ? take() : Slicing::none;
    for (std::int64_t count = draw(0, 2); count > 0; --count)
        slicing.gridAxes.push_back(take());
    return slicing;
}

Range drawRange(std::int64_t length) {
    const std::int64_t begin = draw(0, 1) * draw(0, length - 1);
    return {begin, length - draw(0, 1) * draw(0, length - begin - 1)};
}

void requireTrueToItsElements(const Tensor& tensor, const Slicing& slicing, const TileArea& area) {
    const Mosaic mosaic(tensor.shape(), slicing);
    const std::vector<double> values = valuesOneByOne(tensor);
    std::vector<Cell> wanted(area.cells().row * area.cells().column);
    for (std::int64_t row = 0; row < area.rows.size(); ++row) {
        for (std::int64_t column = 0; column < area.columns.size(); ++column) {
            const Point point{area.rows.begin + row, area.columns.begin + column};
            const std::optional<Index> index = mosaic.indexAt(point);
            if (!index)
                continue;
            require(mosaic.pointOf(*index) == point, "pointOf");
            const double value = values[positionOf(tensor.shape(), *index)];
            Cell& cell = wanted[row / area.cellSize.row * area.cells().column + column / area.cellSize.column];
            if (std::isfinite(value))
                cell = {std::min(cell.low, value), std::max(cell.high, value), cell.mean + value, cell.finite + 1,
                        cell.marks};
            else
                cell.marks |= std::isnan(value) ? Cell::Nan
                              : value > 0       ? Cell::PositiveInfinity
                                                : Cell::NegativeInfinity;
        }
    }
    const Tile tile = shrinkToTile(tensor, slicing, ComplexPart::Magnitude, area, Job());
    require(std::ranges::equal(tile.cells, wanted,
                               [](const Cell& found, const Cell& sum) {
                                   return found.low == sum.low && found.high == sum.high && found.marks == sum.marks &&
                                          (!sum.hasValue() || std::abs(found.mean - sum.mean / sum.finite) < 1e-3);
                               }),
            "cells");
}

} // namespace

class TileTest : public QObject {
    Q_OBJECT

private slots:
    void anyPlaneOfAnyViewOnEveryInstructionSet() {
        forEachSimdTarget([] {
            QVERIFY(holds([] {
                const Shape shape{draw(1, 4), draw(1, 5), draw(1, 20), draw(1, 45)};
                const Tensor tensor = draw(0, 1) == 0 ? drawNumbers<float>(Scalar::Float32, shape)
                                                      : drawNumbers<double>(Scalar::Float64, shape);
                const Slicing slicing = drawSlicing(tensor.shape());
                const Point size = Mosaic(tensor.shape(), slicing).size();
                requireTrueToItsElements(tensor, slicing,
                                         {drawRange(size.row), drawRange(size.column), {draw(1, 6), draw(1, 20)}});
            }));
        });
    }

    void aPlaneLargerThanAStripLosesNoElement_data() {
        QTest::addColumn<qint64>("cellWidth");
        for (const qint64 width : {1, 997, 30'000, 70'001})
            QTest::addRow("%lld", width) << width;
    }

    void aPlaneLargerThanAStripLosesNoElement() {
        QFETCH(qint64, cellWidth);
        std::vector<float> values(19L * 70'001);
        std::ranges::generate(values, [next = 0]() mutable { return static_cast<float>(++next * 7 % 101); });
        values[values.size() / 2] = std::numeric_limits<float>::quiet_NaN();
        values.back() = 1000;
        const Tensor tensor = tensorOf(Scalar::Float32, values, {19, 70'001});
        QVERIFY_THROWS_NO_EXCEPTION(
            requireTrueToItsElements(tensor, {{0, 0}, 0, 1}, {{0, 19}, {0, 70'001}, {7, cellWidth}}));
        QVERIFY_THROWS_NO_EXCEPTION(
            requireTrueToItsElements(tensor, {{0, 0}, 1, 0}, {{0, 70'001}, {0, 19}, {cellWidth, 7}}));
    }

    void elementsComeRowByRow() {
        const Tensor tensor = tensorOf<std::int64_t>(Scalar::Int64, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {2, 2, 3});
        const std::vector<Element> wanted = {std::int64_t{4}, std::int64_t{10}, std::int64_t{5}, std::int64_t{11}};
        QVERIFY(elementsIn(tensor, {{0, 1, 0}, 2, 0}, {1, 3}, {0, 2}, Job()) == wanted);
        LOUPE_VERIFY_CONTAINS(errorOf([&] { elementsIn(tensor, {{0, 1, 0}, 2, 0}, {1, 4}, {0, 2}, Job()); }),
                              "outside");
    }
};

LOUPE_TEST(TileTest)
#include "tile_test.moc"
