#include "engine/formats/registry.h"
#include "engine/platform/memory.h"
#include "engine/platform/os/os.h"
#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/script_driver.h"

#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;

/// Each limit that all formats or both languages have, just inside and just beyond.
class LimitsTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    QString path(const QString& name = "model") const { return m_folder.filePath(name); }

    static QString refusalOf(const QString& file) {
        return errorOf([&] { openTensorFile(file.toStdString(), Job()); });
    }

    /// `refusal` gives the message for a size, or nothing if that size is taken.
    static void holdsAt(std::int64_t limit, const QString& name, const std::function<QString(std::int64_t)>& refusal) {
        QCOMPARE(refusal(limit), QString());
        LOUPE_VERIFY_CONTAINS(refusal(limit + 1), name);
    }

private slots:
    void tensors() {
        holdsAt(2'000'000, "limit of 2,000,000 tensors", [&](std::int64_t count) {
            const std::string record = R"({"dtype":"U8","shape":[0],"data_offsets":[0,0]})";
            std::string header = "{";
            for (std::int64_t number = 0; number < count; ++number)
                header += fmt::format("\"{}\":{},", number, record);
            header.back() = '}';
            return refusalOf(writeRawSafetensors(path(), QByteArray::fromStdString(header), {}));
        });
    }

    void shards() {
        holdsAt(10'000, "limit of 10,000 shards", [&](std::int64_t count) {
            QByteArrayList entries;
            for (std::int64_t number = 0; number < count; ++number) {
                const QByteArray name = "part" + QByteArray::number(number);
                if (!QFile::exists(path(name)))
                    writeSafetensors(path(name), {counting(name.toStdString(), {1})});
                entries << "\"" + name + "\":\"" + name + "\"";
            }
            return refusalOf(writeFile(path(), "{\"weight_map\":{" + entries.join(',') + "}}"));
        });
    }

    void axes() {
        holdsAt(64, "limit of 64 axes", [&](std::int64_t rank) {
            const QByteArray shape = QByteArray("1,").repeated(rank);
            return refusalOf(writeFile(
                path(), npyHeader("{'descr': '|u1', 'fortran_order': False, 'shape': (" + shape + ")}") + 'x'));
        });
    }

    void names() {
        holdsAt(65'536, "limit of 64 KiB", [&](std::int64_t bytes) {
            return refusalOf(writeSafetensors(path(), {counting(std::string(bytes, 'n'), {1})}));
        });
    }

    void headers() {
        holdsAt(256 << 20, "limit of 256 MiB", [&](std::int64_t bytes) {
            const QByteArray header = R"({"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}})";
            return refusalOf(writeRawSafetensors(path(), header.leftJustified(bytes), "x"));
        });
    }

    void nestingInAFile() {
        holdsAt(256, "limit of 256 levels", [&](std::int64_t levels) {
            const QByteArray lists = QByteArray("[").repeated(levels - 2) + '0' + QByteArray("]").repeated(levels - 2);
            return refusalOf(writeRawSafetensors(path(), "{\"__metadata__\":{\"deep\":" + lists + "}}", {}));
        });
    }

    void brackets() {
        for (const auto language : {script::Language::Python, script::Language::JavaScript})
            holdsAt(256, "limit of 256 levels", [&](std::int64_t levels) {
                const QString source = "a = " + QString(levels, '(') + '1' + QString(levels, ')');
                return ScriptDriver(language).run((language == script::Language::Python ? "" : "let ") + source);
            });
    }

    void calls() {
        holdsAt(1000, "limit is 1,000 calls", [](std::int64_t depth) {
            return ScriptDriver().run(QString("def f(n):\n    if n > 1:\n        f(n - 1)\nf(%1)").arg(depth));
        });
        holdsAt(1000, "limit is 1,000 calls", [](std::int64_t depth) {
            return ScriptDriver(script::Language::JavaScript)
                .run(QString("function f(n) { if (n > 1) f(n - 1); }\nf(%1);").arg(depth));
        });
    }

    void oneAllocation() {
        holdsAt(os::physicalMemory(), "more than this machine's",
                [](std::int64_t bytes) { return errorOf([&] { requireMemory(bytes); }); });
        LOUPE_VERIFY_CONTAINS(ScriptDriver().run(QString("np.zeros(%1, np.uint8)").arg(os::physicalMemory() + 1)),
                              "more than this machine's");
    }

    void elementsOfABroadcast() {
        ScriptDriver driver;
        holdsAt(std::int64_t{1} << 32, "limit of 2^32", [&](std::int64_t count) {
            const QString printed = driver.run(QString("a = np.broadcast_to(np.uint8(7), %1)").arg(count));
            const Tensor broadcast = driver.tensor("a");
            return printed + errorOf([&] { TensorReader(broadcast, Job()).requireVisitable(broadcast.layout()); });
        });
    }
};

LOUPE_TEST(LimitsTest)
#include "limits_test.moc"
