#include "engine/tensor/sharing/overlap.h"
#include "engine/tensor/small_floats.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"

#include <cmath>

using namespace loupe;
using namespace loupe::testing;

namespace {

using Values = std::vector<double>;

void put(const Tensor& tensor, const Index& index, float value) {
    const std::int64_t address = tensor.layout().addressOf(index);
    tensor.storage()->write({address, address + 4}, [&](Bytes bytes) { store(bytes.data(), value); });
}

} // namespace

class StorageTest : public QObject {
    Q_OBJECT

private slots:
    void aWriteIsSeenThroughEveryView() {
        const Tensor base = Tensor::zeros(Scalar::Float32, {2, 2});
        const Tensor turned = base.viewAs(base.layout().permuted({1, 0}));
        const std::uint64_t before = base.storage()->generation();
        put(turned, {1, 0}, 5);
        QCOMPARE(valuesOneByOne(base), (Values{0, 5, 0, 0}));
        QVERIFY(base.storage()->generation() != before);
        QCOMPARE(overlap(base, turned), Overlap::Yes);
    }

    void aLazyCloneSplitsOffOnTheFirstWrite_data() {
        QTest::addColumn<bool>("inMemory");
        QTest::addColumn<bool>("cloneWrites");
        for (const bool inMemory : {true, false})
            for (const bool cloneWrites : {true, false})
                QTest::addRow("memory %d, clone writes %d", inMemory, cloneWrites) << inMemory << cloneWrites;
    }

    void aLazyCloneSplitsOffOnTheFirstWrite() {
        QFETCH(bool, inMemory);
        QFETCH(bool, cloneWrites);
        const Tensor stored = tensorOf<float>(Scalar::Float32, {1, 2, 3});
        const Tensor original = inMemory ? stored.copyNow(Job()) : stored;
        const Tensor clone = original.lazyClone();
        QCOMPARE(valuesOneByOne(clone), (Values{1, 2, 3}));
        QVERIFY(clone.storage()->sharesBufferWith(*original.storage())); // Reading did not split them.
        QCOMPARE(overlap(original, clone), Overlap::No);

        const Tensor& writer = cloneWrites ? clone : original;
        const Tensor view = writer.viewAs(writer.layout().reversed(0));
        put(writer, {0}, 9);
        QVERIFY(!clone.storage()->sharesBufferWith(*original.storage()));
        QCOMPARE(valuesOneByOne(view), (Values{3, 2, 9}));
        QCOMPARE(valuesOneByOne(cloneWrites ? original : clone), (Values{1, 2, 3}));
    }

    void cloningASmallSliceNeverCostsItsParent() {
        const Tensor base = Tensor::zeros(Scalar::Float32, {1000});
        QCOMPARE(base.viewAs(base.layout().sliced(0, 5, 3)).lazyClone().storage()->size(), 12);
    }

    void editsLieOverASourceAndNeverTouchIt() {
        QVERIFY(holds([] {
            constexpr std::int64_t size = 300'000;
            std::string model(size, 'a');
            const SourcePtr source = memorySource(model);
            Buffer buffer(source);
            for (std::int64_t edits = draw(1, 4); edits > 0; --edits) {
                const std::int64_t begin = draw(0, size - 1);
                const Range range{begin, draw(begin, std::min(size, begin + 150'000))};
                buffer.write(range, [](Bytes bytes) {
                    for (std::byte& byte : bytes)
                        byte = static_cast<std::byte>(static_cast<int>(byte) + 1);
                });
                std::for_each(&model[range.begin], &model[range.end], [](char& byte) { ++byte; });
            }
            const std::int64_t from = draw(0, size);
            std::string seen(size - from, '\0');
            buffer.duplicate().read(from, std::as_writable_bytes(std::span(seen)), Job());
            require(seen == model.substr(from), "the edited bytes");
            require(source->readText({0, size}, Job()) == std::string(size, 'a'), "the source");
        }));
    }

    void aWriteCancelsAReaderInsteadOfCopying() {
        const Tensor tensor = Tensor::zeros(Scalar::Float32, {4});
        const Job job;
        const TensorReader reader(tensor, job);
        put(tensor, {0}, 1);
        QVERIFY_THROWS_EXCEPTION(Cancelled, reader.elements(tensor.layout()));
    }

    void aViewCannotLeaveItsStorage() {
        const Tensor base = Tensor::zeros(Scalar::Float32, {4});
        LOUPE_VERIFY_CONTAINS(errorOf([&] { base.viewAs({{4}, {4}, 1}); }), "outside its storage");
        LOUPE_VERIFY_CONTAINS(errorOf([&] { base.viewAs({{2}, {-4}, 0}); }), "outside its storage");
    }

    void flagsAndByteOrderApplyOnReading() {
        const Tensor waves = tensorOf<std::complex<float>>(Scalar::Complex64, {{1, 2}});
        QCOMPARE(valuesOneByOne(waves.conjugated().negated().copyNow(Job()), ComplexPart::Real), Values{-1});
        QCOMPARE(valuesOneByOne(waves.conjugated().copyNow(Job()), ComplexPart::Imaginary), Values{-2});
        const Tensor big = Tensor::over(memorySource("\x01\x02"), DType(Scalar::Int16).bigEndian(true), {1});
        QCOMPARE(valuesOneByOne(big.copyNow(Job())), Values{0x0102});
    }

    void smallFloatsHaveTheirPublishedLimits() {
        QCOMPARE(float16ToFloat(0x7bff), 65504.0F);
        QVERIFY(float16ToFloat(0x0001) == 0x1p-24F);
        QCOMPARE(float8Values(Scalar::Float8E4M3FN)[0x7e], 448.0F);
        QCOMPARE(float8Values(Scalar::Float8E4M3FNUZ)[0x7f], 240.0F);
        QCOMPARE(float8Values(Scalar::Float8E5M2)[0x7b], 57344.0F);
        QVERIFY(std::isinf(float8Values(Scalar::Float8E5M2)[0x7c]));
        QVERIFY(std::isnan(float8Values(Scalar::Float8E4M3FN)[0x7f]));
        QVERIFY(std::isnan(float8Values(Scalar::Float8E5M2FNUZ)[0x80]));
        QCOMPARE(float8Values(Scalar::Float8E8M0FNU)[128], 2.0F);
    }

    void elementsAreSpeltAsInPython() {
        QCOMPARE(exactText(0.1F), "0.1");
        QCOMPARE(exactText(true), "True");
        QCOMPARE(exactText(std::numeric_limits<std::uint64_t>::max()), "18446744073709551615");
        QCOMPARE(roundedText(-1234.5678, 3), "-1.23e+03");
    }
};

LOUPE_TEST(StorageTest)
#include "storage_test.moc"
