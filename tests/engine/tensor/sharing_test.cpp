#include "engine/tensor/sharing/sharing.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <set>

using namespace loupe;
using namespace loupe::testing;

class SharingTest : public QObject {
    Q_OBJECT

private slots:
    void tellsTheRelationsApart() {
        const Tensor base = Tensor::zeros(Scalar::Float32, {4, 6});
        const Tensor even = base.viewAs(base.layout().sliced(1, 0, 3, 2));
        QCOMPARE(relation(base, base.viewAs(base.layout().permuted({1, 0}))), Relation::SameElements);
        QCOMPARE(relation(base, even), Relation::Overlapping);
        QCOMPARE(relation(even, base.viewAs(base.layout().sliced(1, 1, 3, 2))), Relation::Disjoint);
        QCOMPARE(relation(base, base.lazyClone()), Relation::CopyOnWrite);
        QCOMPARE(relation(base, base.copyNow(Job())), Relation::Independent);
    }

    void countsUnusedBytesAndFindsSharersExactly() {
        QVERIFY(holds([] {
            const Tensor base = Tensor::zeros(Scalar::Int16, {120});
            std::vector<Tensor> views;
            std::vector<std::set<std::int64_t>> bytes(draw(1, 4));
            std::multiset<std::int64_t> all;
            for (std::set<std::int64_t>& own : bytes) {
                const Layout layout = views.emplace_back(base.viewAs(drawStrides(2, 240))).layout();
                for (std::int64_t position = 0; position < layout.count(); ++position) {
                    const std::int64_t address = layout.addressOf(indexAt(layout.shape, position));
                    own.insert({address, address + 1});
                }
                all.insert(own.begin(), own.end());
            }
            std::vector<const Tensor*> pointers(views.size());
            std::ranges::transform(views, pointers.begin(), [](const Tensor& view) { return &view; });

            const StorageUse use = storageUse(pointers, Job());
            require(use.unusedBytes == 240 - std::ssize(std::set(all.begin(), all.end())), "unused bytes");
            for (std::size_t view = 0; view < views.size(); ++view) {
                const bool shares =
                    std::ranges::any_of(bytes[view], [&](std::int64_t byte) { return all.count(byte) > 1; });
                require(shares == (use.sharing[view] != StorageUse::Sharing::None), "sharing");
            }
            std::set<std::pair<std::size_t, std::size_t>> pairs;
            require(forEachOverlap(pointers, Job(),
                                   [&](std::size_t a, std::size_t b) { return pairs.emplace(a, b).second; }),
                    "once");
            for (std::size_t b = 0; b < views.size(); ++b)
                for (std::size_t a = 0; a < b; ++a)
                    require(
                        pairs.contains({a, b}) ==
                            std::ranges::any_of(bytes[a], [&](std::int64_t byte) { return bytes[b].contains(byte); }),
                        "pairs");
        }));
    }
};

LOUPE_TEST(SharingTest)
#include "sharing_test.moc"
