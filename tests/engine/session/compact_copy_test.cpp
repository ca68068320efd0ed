#include "engine/catalog/listing.h"
#include "engine/convert/compact_copy.h"
#include "engine/formats/registry.h"
#include "engine/tensor/sharing/packing.h"
#include "engine/tensor/sharing/sharing.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"
#include "tests/support/script_driver.h"

#include <QTemporaryDir>

#include <numeric>
#include <set>

using namespace loupe;
using namespace loupe::testing;

class CompactCopyTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    std::filesystem::path pathOf(const char* name) const { return m_folder.filePath(name).toStdString(); }
    QString copy(const QString& original) const {
        return QString::fromStdString(writeCompactCopy(original.toStdString(), pathOf("copy"), Job()));
    }

private slots:
    void packedViewsKeepTheirValuesAndTiesAndNothingElse() {
        QVERIFY(holds([] {
            std::vector<std::int16_t> numbers(180);
            std::iota(numbers.begin(), numbers.end(), 1); // Each value tells which element it was.
            const Tensor base = tensorOf(Scalar::Int16, numbers, {3, 6, 10});
            std::vector<Tensor> before;
            for (std::int64_t views = draw(1, 4); views > 0; --views) {
                Layout layout = draw(0, 1) == 0 ? drawView(Layout::rowMajor(base.shape(), 1)) : drawStrides(1, 180);
                for (int axis = 0; axis < layout.rank(); ++axis) {
                    layout = layout.strides[axis] < 0 ? layout.reversed(axis) : layout;
                }
                layout.offset *= 2;
                std::ranges::for_each(layout.strides, [](std::int64_t& stride) { stride *= 2; });
                before.push_back(base.viewAs(layout));
            }
            std::vector<Tensor> after = before;
            std::vector<Tensor*> pointers(after.size());
            std::ranges::transform(after, pointers.begin(), [](Tensor& view) { return &view; });
            packViews(pointers, Job());

            std::set<double> wanted = {0};
            for (std::size_t a = 0; a < after.size(); ++a) {
                const std::vector<double> values = valuesOneByOne(before[a]);
                wanted.insert(values.begin(), values.end());
                require(valuesOneByOne(after[a]) == values, "values");
                for (std::size_t b = 0; b < after.size(); ++b)
                    require(std::min(relation(after[a], after[b]), Relation::Disjoint) ==
                                relation(before[a], before[b]),
                            "ties");
            }
            for (const Tensor& view : after)
                for (const double value :
                     valuesOneByOne(view.viewAs(Layout::rowMajor({view.storage()->size() / 2}, 2))))
                    require(wanted.contains(value), "an unused element was kept");
        }));
    }

    void aCheckpointKeepsItsStructureAndLosesItsUnusedBytes() {
        ScriptDriver script;
        QCOMPARE(
            script.run(QString("folder = '%1'\nbig = torch.arange(4e6).reshape(2000, 2000); part = big[10:14, 5:40:5]\n"
                               "torch.save({'epoch': 3, 'net': {'a': part, 'b': part.t()}, 'far': [big[1999, ::2]]}, "
                               "folder + '/big.pt')")
                           .arg(m_folder.path())),
            "");
        QCOMPARE(copy(m_folder.filePath("big.pt")), "");
        QCOMPARE(listingOf(openTensorFile(pathOf("copy"), Job()), Job()).unusedBytes, 0);
        QVERIFY(file_size(pathOf("copy")) < 6000);
        QCOMPARE(script.run("c = torch.load(folder + '/copy'); n = c['net']\n"
                            "print(c['epoch'], n['a'].equal(part), c['far'][0].equal(big[1999, ::2]), "
                            "loupe.relation(n['a'], n['b']))"),
                 "3 True True same elements");
    }

    void saysWhatItCannotCopy() {
        QCOMPARE(copy(fixture("formats/module.pt")), "");
        LOUPE_VERIFY_CONTAINS(copy(fixture("formats/shared.t7")), "a dict of the tensors alone");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { copy(fixture("formats/encoded.pt")); }), "quantized or sparse");
        const QString partly = writeRawSafetensors(
            m_folder.filePath("partly"), R"({"odd": {"dtype": "X8", "shape": [1], "data_offsets": [0, 1]}})", "x");
        LOUPE_VERIFY_CONTAINS(copy(partly), "left out: \"odd\".");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { copy(m_folder.filePath("copy")); }), "the place of the original");
    }

    void dropsWhatFollowsAnArray() {
        const QString padded =
            writeFile(m_folder.filePath("padded.npy"), readFile(fixture("formats/fortran.npy")) + "secret");
        QCOMPARE(copy(padded), "");
        QVERIFY(!readFile(m_folder.filePath("copy")).contains("secret"));
        QCOMPARE(openTensorFile(pathOf("copy"), Job()).format, "npy");
    }
};

LOUPE_TEST(CompactCopyTest)
#include "compact_copy_test.moc"
