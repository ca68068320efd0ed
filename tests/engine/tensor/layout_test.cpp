#include "engine/tensor/pieces.h"
#include "engine/tensor/sharing/overlap.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <numeric>
#include <set>

using namespace loupe;
using namespace loupe::testing;

namespace {

std::vector<std::int64_t> addressesOf(const Layout& layout) {
    std::vector<std::int64_t> addresses(layout.count());
    for (std::int64_t position = 0; position < layout.count(); ++position)
        addresses[position] = layout.addressOf(indexAt(layout.shape, position));
    return addresses;
}

std::multiset<std::int64_t> bytesOf(const Layout& layout, std::int64_t itemSize) {
    std::multiset<std::int64_t> bytes;
    for (const std::int64_t address : addressesOf(layout))
        for (std::int64_t byte = 0; byte < itemSize; ++byte)
            bytes.insert(address + byte);
    return bytes;
}

Layout drawLayout() {
    Shape shape(draw(0, 4));
    std::ranges::generate(shape, [] { return draw(1, 5); });
    return drawView(Layout::rowMajor(shape, 4, 8));
}

/// Another shape with as many elements: the prime factors, dealt out at random.
Shape drawShapeFor(std::int64_t count) {
    Shape shape(draw(1, 4), 1);
    for (std::int64_t factor = 2; count > 1; ++factor)
        for (; count % factor == 0; count /= factor)
            shape[draw(0, std::ssize(shape) - 1)] *= factor;
    return shape;
}

} // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private slots:
    void aShapeActsAsAVectorOnBothSidesOfItsRoom() {
        QVERIFY(holds([] {
            Shape shape;
            std::vector<std::int64_t> model;
            for (int turn = 0; turn < 20; ++turn) {
                const std::int64_t at = draw(0, std::ssize(model));
                const std::vector<std::int64_t> front(model.begin(), model.begin() + std::min<std::int64_t>(at, 3));
                if (const std::int64_t change = draw(0, 3); change == 0) {
                    shape.insert(shape.begin() + at, shape.begin(), shape.begin() + std::ssize(front));
                    model.insert(model.begin() + at, front.begin(), front.end());
                } else if (change == 1) {
                    const std::int64_t end = draw(at, std::ssize(model));
                    shape.erase(shape.begin() + at, shape.begin() + end);
                    model.erase(model.begin() + at, model.begin() + end);
                } else {
                    shape.resize(at + 2, turn);
                    model.resize(at + 2, turn);
                }
                const Shape copy = shape;
                shape = Shape(std::exchange(shape, {}));
                require(std::ranges::equal(shape, model) && copy == shape, "the same items");
            }
        }));
    }

    void viewsHaveNumpysStrides() {
        const Layout base = Layout::rowMajor({4, 6}, 8);
        QCOMPARE(base.sliced(1, 1, 3, 2), (Layout{{4, 3}, {48, 16}, 8}));
        QCOMPARE(base.reversed(0), (Layout{{4, 6}, {-48, 8}, 144}));
        QCOMPARE(base.permuted({1, 0}), Layout::columnMajor({6, 4}, 8));
        QCOMPARE(base.selected(0, 2).expanded({3, 6}), (Layout{{3, 6}, {0, 8}, 96}));
        QVERIFY(!base.permuted({1, 0}).reshaped({24}, 8));
    }

    void viewsRefuseWhatDoesNotFit() {
        const Layout base = Layout::rowMajor({4, 6}, 8);
        QVERIFY_THROWS_EXCEPTION(Error, base.sliced(1, 1, 4, 2));
        QVERIFY_THROWS_EXCEPTION(Error, base.selected(2, 0));
        QVERIFY_THROWS_EXCEPTION(Error, base.permuted({0, 0}));
        QVERIFY_THROWS_EXCEPTION(Error, base.expanded({5, 6}));
        QVERIFY_THROWS_EXCEPTION(Error, elementCount({1LL << 40, 1LL << 40}));
        QCOMPARE(elementCount(Shape(64, 1)), 1);
        LOUPE_VERIFY_CONTAINS(errorOf([] { elementCount(Shape(65, 1)); }), "limit of 64");
    }

    void extentIsTight() {
        QVERIFY(holds([] {
            const Layout layout = drawStrides(4, 200);
            const auto [low, high] = std::ranges::minmax(addressesOf(layout));
            require(layout.extent(4) == Range{low, high + 4}, "extent");
        }));
    }

    void mergingKeepsEveryAddress() {
        QVERIFY(holds([] {
            const Layout layout = drawLayout();
            require(addressesOf(layout.merged()) == addressesOf(layout), "addresses");
        }));
    }

    void reshapeIsAViewJustWhenStridesCanSayIt() {
        QVERIFY(holds([] {
            const Layout layout = drawLayout();
            const std::vector<std::int64_t> addresses = addressesOf(layout);
            Layout only{drawShapeFor(layout.count()), {}, layout.offset}; // The one candidate, from the first steps.
            for (const std::int64_t step : Layout::rowMajor(only.shape, 1).strides)
                only.strides.push_back(addresses[step % layout.count()] - addresses[0]);
            const std::optional<Layout> reshaped = layout.reshaped(only.shape, 4);
            require(reshaped.has_value() == (addressesOf(only) == addresses), "whether it is a view");
            require(!reshaped || addressesOf(*reshaped) == addresses, "addresses");
        }));
    }

    void storageOrderVisitsEachElementOnce() {
        QVERIFY(holds([] {
            const Layout layout = drawLayout();
            const StorageOrder order(layout);
            const std::vector<std::int64_t> all = addressesOf(layout);
            const std::set distinct(all.begin(), all.end());
            const std::vector<std::int64_t> visited = addressesOf(order.layout());
            require(std::ranges::equal(visited, distinct), "ascending, and complete");
            for (std::int64_t position = 0; position < std::ssize(visited); ++position) {
                require(layout.addressOf(order.indexAt(position)) == visited[position], "indexAt");
                require(order.positionOf(order.indexAt(position)) == position, "positionOf");
            }
        }));
    }

    void piecesMakeUpTheWhole() {
        QVERIFY(holds([] {
            const Layout layout = drawLayout();
            const std::int64_t most = draw(1, 30);
            const Pieces pieces(layout, most);
            std::vector<std::int64_t> joined;
            for (std::int64_t number = 0; number < pieces.count(); ++number) {
                const Piece piece = pieces[number];
                require(piece.layout.count() <= most && piece.first == std::ssize(joined), "size and place");
                require(pieces.numberAt(piece.first + piece.layout.count() - 1) == number, "numberAt");
                std::ranges::copy(addressesOf(piece.layout), std::back_inserter(joined));
            }
            require(joined == addressesOf(layout), "addresses");
        }));
    }

    void readingAViewGivesItsElementsInOrder() {
        std::vector<std::int32_t> numbers(300'000); // Large enough for several windows of a gather.
        std::iota(numbers.begin(), numbers.end(), 0);
        const Tensor whole = tensorOf(Scalar::Int32, numbers);
        QVERIFY(holds([&] {
            const Layout coarse{{4, 5, 6}, {4 * draw(0, 70'000), 4 * draw(0, 3000), 4 * draw(0, 2)}};
            const Layout layout = draw(0, 1) == 0 ? drawLayout() : drawView(coarse);
            const Job job;
            std::vector<Element> wanted;
            for (const std::int64_t address : addressesOf(layout))
                wanted.emplace_back(address / 4);
            require(TensorReader(whole, job).elements(layout) == wanted, "values");
        }));
    }

    void overlapIsExact() {
        QVERIFY(holds([] {
            const std::int64_t aSize = 1 << draw(0, 3);
            const std::int64_t bSize = 1 << draw(0, 3);
            const Layout a = drawStrides(aSize, 240);
            const Layout b = drawStrides(bSize, 240);
            const std::multiset<std::int64_t> bytes = bytesOf(a, aSize);
            const bool meet =
                std::ranges::any_of(bytesOf(b, bSize), [&](std::int64_t byte) { return bytes.contains(byte); });
            require(overlap(a, aSize, b, bSize) == (meet ? Overlap::Yes : Overlap::No), "overlap");
            require(overlap(a, aSize, b, bSize, 2) != (meet ? Overlap::No : Overlap::Yes),
                    "never wrong when cut short");
        }));
    }

    void selfOverlapIsExact() {
        QVERIFY(holds([] {
            const std::int64_t size = 1 << draw(0, 2);
            const Layout layout = drawStrides(size, 400);
            const std::multiset<std::int64_t> bytes = bytesOf(layout, size);
            const bool repeats = std::ranges::adjacent_find(bytes) != bytes.end();
            require(selfOverlap(layout, size) == (repeats ? Overlap::Yes : Overlap::No), "self-overlap");
        }));
    }

    void evenAndOddColumnsOfAHugeTensorAreDisjoint() {
        const Layout base = Layout::rowMajor({1'000'000, 1'000'000}, 4);
        QCOMPARE(overlap(base.sliced(1, 0, 500'000, 2), 4, base.sliced(1, 1, 500'000, 2), 4), Overlap::No);
        QCOMPARE(overlap(base.selected(0, 777), 4, base.selected(1, 999'999), 4), Overlap::Yes);
    }
};

LOUPE_TEST(LayoutTest)
#include "layout_test.moc"
