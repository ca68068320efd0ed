#include "engine/catalog/listing.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "ui/tensor/arrangement.h"

using namespace loupe;
using namespace loupe::testing;

namespace {

Arrangement arrangementOf(Shape shape, DType type = Scalar::Float32) {
    return Arrangement(TensorInfo{.shape = std::move(shape), .valueType = type});
}

} // namespace

class ArrangementTest : public QObject {
    Q_OBJECT

private slots:
    void picksTheViewThatSuits() {
        QCOMPARE(arrangementOf({}).view(), View::Table);
        QCOMPARE(arrangementOf({40, 40}, DType::text(Scalar::Utf8Text, 4)).view(), View::Table);
        QCOMPARE(arrangementOf({1, 768}).view(), View::Line);
        QCOMPARE(arrangementOf({1, 1, 1024, 1024}).view(), View::Heatmap);
        QCOMPARE(arrangementOf({12, 197, 64}).view(), View::Heatmap);
        QCOMPARE(arrangementOf({64, 64, 3, 3}).view(), View::Grid);
        QCOMPARE(arrangementOf({64, 3, 7, 7}).colourAxis(), 1);
        QCOMPARE(arrangementOf({64, 3, 3, 3}).colourAxis(), 1);
        QCOMPARE(arrangementOf({480, 640, 4}, Scalar::UInt8).colourAxis(), 2);
    }

    void theTitleIsTheSliceInPython() {
        Arrangement arrangement = arrangementOf({5, 1, 30, 40});
        arrangement.moveTo({3, 0, 7, 7});
        QCOMPARE(arrangement.expression(), "[3, 0, :, :]");
        arrangement.setRole(3, AxisRole::Rows);
        QCOMPARE(arrangement.expression(), "[3, 0, :, :].T");
        arrangement.setRole(2, AxisRole::Slider);
        QCOMPARE(arrangement.expression(), "[:, 0, 7, :].T");
    }

    void anySeriesOfChoicesGivesAPlane() {
        QVERIFY(holds([] {
            Shape shape(draw(1, 5));
            std::ranges::generate(shape, [] { return draw(2, 5); });
            Arrangement arrangement = arrangementOf(shape);
            for (std::int64_t steps = draw(1, 8); steps > 0; --steps) {
                const auto axis = static_cast<int>(draw(0, std::ssize(shape) - 1));
                if (draw(0, 2) == 0)
                    arrangement.setView(static_cast<View>(draw(0, 4)));
                const std::vector<AxisRole> roles = arrangement.rolesFor(axis);
                const AxisRole role = roles[draw(0, std::ssize(roles) - 1)];
                arrangement.setRole(axis, role);
                require(arrangement.roleOf(axis) == role, "the role chosen");
            }
            const Slicing slicing = arrangement.slicing();
            require(slicing.gridAxes.size() <= 2, "at most two axes in the grid");
            for (int axis = 0; axis < std::ssize(shape); ++axis) {
                const AxisRole role = arrangement.roleOf(axis);
                require(std::ranges::count(arrangement.rolesFor(axis), role) == 1, "a role that is offered");
                require(slicing.shows(axis) == (role != AxisRole::Slider && role != AxisRole::Colour), "on show");
            }
        }));
    }
};

LOUPE_TEST(ArrangementTest)
#include "arrangement_test.moc"
