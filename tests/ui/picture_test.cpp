#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/window_driver.h"
#include "ui/common/wording.h"
#include "ui/plots/ticks.h"
#include "ui/tensor/colour/levels.h"
#include "ui/tensor/colour/picture.h"

using namespace loupe;
using namespace loupe::testing;

namespace {

Tiles tilesOf(const std::vector<float>& values, Point size, Point cell) {
    const Tensor tensor = tensorOf(Scalar::Float32, values, {size.row, size.column});
    const TileArea area{{0, size.row}, {0, size.column}, cell};
    return std::make_shared<std::vector<Tile>>(
        1, shrinkToTile(tensor, {{0, 0}, 0, 1}, ComplexPart::Magnitude, area, Job()));
}

} // namespace

/// From cells to pixels.
class PictureTest : public QObject {
    Q_OBJECT

private slots:
    void signedValuesDivergeFromZero() {
        const ColourScale scale({-1, 4}, Palette::Light, false);
        QCOMPARE(scale.positionOf(0), 0.5);
        QCOMPARE(scale.positionOf(4), 1.0);
        QCOMPARE(scale.positionOf(-9), 0.375);
        QCOMPARE(ColourScale({2, 6}, Palette::Light, false).positionOf(3), 0.25);
        QVERIFY(ColourScale({-4, 4}, Palette::Light, true).positionOf(0.1) > 0.7);
    }

    void theWidestAndNarrowestRangesHaveAScaleAndTicks() {
        constexpr double most = std::numeric_limits<double>::max();
        for (const ValueRange range : {ValueRange{-most, most}, {5e-324, 2e-323}, {1e15, 1e15 + 1}, {0, 0}, {-3, -3}}) {
            for (const bool logarithmic : {false, true}) {
                const ColourScale scale(range, Palette::Dark, logarithmic);
                for (const double value : {range.low, range.high})
                    QVERIFY(scale.positionOf(value) >= 0 && scale.positionOf(value) <= 1);
            }
            QVERIFY(!roundTicks(range.low, range.high, 5).empty() && !decadeTicks(range.low, range.high).empty());
        }
        QCOMPARE(roundTicks(-0.31, 0.31, 3).front().label, "−0.2");
    }

    void aSpikeDoesNotWashOutTheRest() {
        std::vector<float> values(10'000);
        std::ranges::generate(values, [next = 0]() mutable { return static_cast<float>(next++ % 21 - 10); });
        QCOMPARE(levelsOf(*tilesOf(values, {100, 100}, {1, 1})).range, (ValueRange{-10, 10}));
        values[4321] = 1e6;
        QCOMPARE(levelsOf(*tilesOf(values, {100, 100}, {1, 1})).range, (ValueRange{-10, 10}));
    }

    void theWorstSpikeHasABadgeHoweverMuchIsClipped() {
        std::vector<float> values(10'000, 2);
        values[4321] = 9;
        const Picture picture =
            Picture::of(tilesOf(values, {100, 100}, {1, 1}), {{{-1, 1}, Palette::Light, false}}, Job());
        QCOMPARE(std::ranges::count(picture.spots, QPointF(21.5, 43.5), &Picture::Spot::onPlane), 1);
    }

    void aCausalMaskNeedsNoBadges() {
        std::vector<float> values(4096);
        for (std::size_t number = 0; number < values.size(); ++number)
            values[number] = number % 64 > number / 64 ? -std::numeric_limits<float>::infinity() : 0;
        const Picture picture =
            Picture::of(tilesOf(values, {64, 64}, {1, 1}), {{{0, 0}, Palette::Light, false}}, Job());
        QVERIFY(picture.marks.any() && picture.spots.size() <= 1);
    }

    void aNumberFitsItsRoom() {
        QCOMPARE(wording::compact(375'272, 3, 8), "375272");
        QCOMPARE(wording::compact(1983.4, 3, 8), "1983");
        QCOMPARE(wording::compact(-0.000712, 3, 8), "-0.00071");
        QCOMPARE(wording::compact(-1.234e25, 3, 8), "-1.23e25");
        QCOMPARE(wording::compact(-1.234e-25, 3, 4), "");
    }

    void noElementIsLostBetweenPixels() {
        QVERIFY(holds([] {
            const Point size{draw(1, 200), draw(1, 200)};
            // The edges are where rounding would lose one.
            const auto place = [](std::int64_t length) {
                return std::clamp<std::int64_t>(draw(-length, 2 * length), 0, length - 1);
            };
            const Point odd{place(size.row), place(size.column)};
            const bool nan = draw(0, 1) == 0;
            std::vector<float> values(size.row * size.column, 0.25F);
            values[odd.row * size.column + odd.column] = nan ? std::numeric_limits<float>::quiet_NaN() : -1.0F;

            const Look look{{{-1, 1}, Palette::Light, false}};
            const Point cell{draw(1, 7), draw(1, 7)};
            const Picture picture = Picture::of(tilesOf(values, size, cell), look, Job());
            QImage frame(static_cast<int>(draw(1, 90)), static_cast<int>(draw(1, 90)), QImage::Format_RGB32);
            frame.fill(Qt::black);
            picture.drawInto(frame, {0, 0, static_cast<double>(size.column), static_cast<double>(size.row)});
            require(showsColour(frame, {}, 90, nan ? colourOf(Mark::Nan) : look.scale.colourAt(0)), "the odd one");
            require(!showsColour(frame, {}, 90, qRgb(0, 0, 0)), "every pixel is painted");
            require(picture.spots.size() == (nan ? 1U : 0U), "a badge");
        }));
    }

    void zoomingHoldsThePointUnderTheMouse() {
        Viewport viewport;
        viewport.reset({20'000, 20'000}, Viewport::Proportions::Natural);
        viewport.setRoom({0, 0, 500, 500});
        const QPointF mouse(130, 400);
        const QPointF held = viewport.toPlane(mouse);
        for (int step = 0; step < 40; ++step)
            viewport.zoomAt(mouse, 1.3);
        QVERIFY((viewport.toPixel(held) - mouse).manhattanLength() < 0.01);
        viewport.pan({1e9, 1e9});
        QCOMPARE(viewport.rows().begin, 0);
        QCOMPARE(viewport.visible().left(), 0.0);
    }

    void aSliverIsStretched() {
        Viewport viewport;
        viewport.reset({50'257, 768}, Viewport::Proportions::Natural);
        viewport.setRoom({0, 0, 600, 500});
        QCOMPARE(viewport.frame().size(), QSize(600, 500));
    }
};

LOUPE_TEST(PictureTest)
#include "picture_test.moc"
