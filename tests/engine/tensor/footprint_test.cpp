#include "engine/tensor/sharing/footprint.h"
#include "engine/tensor/sharing/relation.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <set>

using namespace loupe;
using namespace loupe::testing;

namespace {

using ByteSet = std::set<std::int64_t>;

ByteSet bytesOf(const Placement& view) {
    ByteSet bytes;
    for (std::int64_t position = 0; position < view.layout.count(); ++position)
        for (std::int64_t byte = 0; byte < view.itemSize; ++byte)
            bytes.insert(view.layout.addressOf(indexAt(view.layout.shape, position)) + byte);
    return bytes;
}

bool meet(const ByteSet& a, const ByteSet& b) {
    return std::ranges::any_of(a, [&](std::int64_t byte) { return b.contains(byte); });
}

/// With enough runs to be counted by its period, in a storage of 60,000 bytes.
Placement drawLongView() {
    Placement view{{{draw(1, 150), draw(1, 6)}, {draw(0, 3) * draw(1, 24) * 4, draw(0, 40)}, draw(0, 4000)},
                   draw(1, 4)};
    return {draw(0, 1) == 0 ? view.layout : view.layout.reversed(0), view.itemSize};
}

} // namespace

class FootprintTest : public QObject {
    Q_OBJECT

private slots:
    void countsCoveredBytesAsBruteForceDoes() {
        QVERIFY(holds([] {
            ByteSet all;
            std::vector<Layout> footprints;
            for (std::int64_t views = draw(1, 3); views > 0; --views) {
                const Placement view = drawLongView();
                all.merge(bytesOf(view));
                footprints.push_back(footprintOf(view.layout, view.itemSize));
            }
            const Range range{draw(0, 1) * draw(0, 5000), draw(5000, 60'000)};
            const Covered covered = coveredBytes(footprints, range);
            require(covered.exact &&
                        covered.bytes == std::distance(all.lower_bound(range.begin), all.lower_bound(range.end)),
                    "count");
            const std::vector<float> shares = coverageOf(footprints, 60'000, 6);
            for (std::int64_t bin = 0; bin < 6; ++bin)
                require(std::lround(shares[bin] * 10'000) ==
                            std::distance(all.lower_bound(bin * 10'000), all.lower_bound((bin + 1) * 10'000)),
                        "bin");
        }));
    }

    void countsExactlyAmongBillionsOfRuns() {
        const Layout all = Layout::rowMajor({30'000, 40'000}, 4);
        const std::vector footprints = {footprintOf(all.sliced(1, 0, 20'000, 2), 4),
                                        footprintOf(all.sliced(1, 0, 13'334, 3), 4)};
        const Covered covered = coveredBytes(footprints, all.extent(4));
        QVERIFY(covered.exact);
        QCOMPARE(covered.bytes, std::int64_t{30'000} * (20'000 + 13'334 - 6'667) * 4);
    }

    void relatesAndFindsAliasesAsBruteForceDoes() {
        QVERIFY(holds([] {
            const std::int64_t size = draw(1, 2);
            const Placement a{drawStrides(size, 36), size};
            const Placement b{draw(0, 2) == 0 ? drawView(a.layout) : drawStrides(size, 36), size};
            const ByteSet ofB = bytesOf(b);
            const Relation wanted = !meet(bytesOf(a), ofB) ? Relation::Disjoint
                                    : bytesOf(a) == ofB    ? Relation::SameElements
                                                           : Relation::Overlapping;
            require(relation(a, b) == wanted, "relation");
            std::vector<Index> meeting;
            for (std::int64_t position = 0; position < a.layout.count() && meeting.size() < 7; ++position)
                if (const Index index = indexAt(a.layout.shape, position); meet(bytesOf(a.element(index)), ofB))
                    meeting.push_back(index);
            require(indicesMeeting(a, b, 7) == meeting, "indices");
        }));
    }

    void findsAnAliasAmongABillionElements() {
        const Layout all = Layout::rowMajor({25'000, 40'000}, 4);
        const Placement turned{all.permuted({1, 0}).sliced(0, 1, 20'000, 2), 4};
        QCOMPARE(indicesMeeting(turned, Placement{all, 4}.element({24'321, 39'877}), 3),
                 std::vector<Index>({{19'938, 24'321}}));
        QVERIFY(indicesMeeting(turned, Placement{all, 4}.element({24'321, 39'876}), 3).empty());
    }

    void columnsOfOneMatrixAreNotPairedWithOneAnother() {
        std::vector<Layout> columns;
        columns.reserve(3001);
        for (int column = 0; column < 3000; ++column)
            columns.push_back(footprintOf(Layout::rowMajor({50, 3000}, 4).selected(1, column), 4));
        columns.push_back(columns[7]);
        std::vector<std::pair<std::size_t, std::size_t>> pairs;
        forEachClosePair(columns, columns.size(),
                         [&](std::size_t a, std::size_t b) { return pairs.emplace_back(a, b), true; });
        QCOMPARE(pairs, (decltype(pairs){{7, 3000}}));
    }
};

LOUPE_TEST(FootprintTest)
#include "footprint_test.moc"
