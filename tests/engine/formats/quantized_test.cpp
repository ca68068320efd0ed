#include "engine/formats/registry.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"
#include "tests/support/script_driver.h"

#include <QDataStream>
#include <QTemporaryDir>

#include <cmath>

using namespace loupe;
using namespace loupe::testing;

/// Each scheme against its formula, worked out one element at a time.
class QuantizedTest : public QObject {
    Q_OBJECT

    using Formula = std::function<double(int output, int input)>;
    using Code = std::function<int(int row, int column)>;

    static constexpr int outputs = 32;
    static constexpr int inputs = 96;
    static constexpr int group = 32;

    std::unique_ptr<QTemporaryDir> m_folder;

    static int code(int output, int input) { return (output * 131 + input * 37 + output * input) % 251; }
    static float scale(int output, int part) { return static_cast<float>(1 + (output * 3 + part) % 7) / 64; }
    static double e2m1(int bits) {
        return std::array{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0}.at(bits & 7) * (bits & 8 ? -1 : 1);
    }

    template <typename T>
    static std::vector<T> table(int rows, int columns, const auto& valueAt) {
        std::vector<T> values;
        for (int row = 0; row < rows; ++row)
            for (int column = 0; column < columns; ++column)
                values.push_back(static_cast<T>(valueAt(row, column)));
        return values;
    }

    /// From the lowest bit up, along each row or down each column.
    static std::vector<std::uint32_t> packed(int rows, int columns, int bits, bool down, const Code& codeAt) {
        std::vector<std::uint32_t> words(rows * columns * bits / 32);
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < columns; ++column) {
                for (int bit = 0; bit < bits; ++bit) {
                    const int at = (down ? row : column) * bits + bit;
                    words[down ? at / 32 * columns + column : row * columns * bits / 32 + at / 32] |=
                        (codeAt(row, column) >> bit & 1U) << at % 32;
                }
            }
        }
        return words;
    }

    QString write(const QByteArray& settings, const std::vector<StoredTensor>& tensors) const {
        if (!settings.isEmpty())
            writeFile(m_folder->filePath("config.json"), R"({"quantization_config": )" + settings + '}');
        return writeStored(m_folder->filePath("model.safetensors"), tensors);
    }

    static Collection open(const QString& path, OpenMode mode = OpenMode::Entries) {
        return openTensorFile(path.toStdString(), Job(), mode);
    }

    /// The whole of it, and parts that start in the middle of a word, on each instruction set.
    static void expect(const QString& path, const char* dtype, const Formula& formula) {
        const Collection model = open(path);
        QCOMPARE(model.tensors.size(), 1U);
        const TensorEntry& weight = model.tensors.front();
        QCOMPARE(weight.name + ' ' + weight.dtype + weight.unsupported, std::string("up.weight ") + dtype);
        const Tensor values = weight.values.value();
        QCOMPARE(values.shape(), Shape({outputs, inputs}));
        forEachSimdTarget([&] {
            for (const int first : {0, 3}) {
                const Layout part =
                    values.layout().sliced(0, first, outputs - 2 * first).sliced(1, first, inputs - 2 * first);
                const std::vector<Element> read = TensorReader(values, Job()).elements(part);
                for (int at = 0; const Element& value : read) {
                    QCOMPARE(static_cast<float>(toDouble(value)),
                             static_cast<float>(
                                 formula(first + at / (inputs - 2 * first), first + at % (inputs - 2 * first))));
                    ++at;
                }
            }
        });
    }

    static std::vector<StoredTensor> gptqParts(int bits, const std::function<int(int)>& groupOf) {
        const auto turned = [](const auto& at) { return [at](int row, int column) { return at(column, row); }; };
        return {{"up.qweight", "I32", {inputs * bits / 32, outputs}, packed(inputs, outputs, bits, true, turned(code))},
                {"up.qzeros", "I32", {3, outputs * bits / 32}, packed(3, outputs, bits, false, std::plus())},
                {"up.scales", "F32", {3, outputs}, table<float>(3, outputs, turned(scale))},
                {"up.g_idx", "I32", {inputs}, table<std::int32_t>(1, inputs, [&](int, int input) {
                     return groupOf(input);
                 })}};
    }

    static QString causeIn(const QString& path) {
        QString causes;
        for (const TensorEntry& entry : open(path).tensors)
            causes += QString::fromStdString(entry.unsupported);
        return causes;
    }

private slots:
    void init() { m_folder = std::make_unique<QTemporaryDir>(); }

    void blockFp8WithShortEdges() {
        const auto bits = [](int output, int input) { return 0x38 + code(output, input) % 8; }; // 1 to 1.875
        expect(write(R"({"quant_method": "fp8", "weight_block_size": [20, 40]})",
                     {{"up.weight", "F8_E4M3", {outputs, inputs}, table<std::uint8_t>(outputs, inputs, bits)},
                      {"up.weight_scale_inv", "F32", {2, 3}, table<float>(2, 3, scale)}}),
               "qfloat8_e4m3fn", [](int o, int i) { return (1 + code(o, i) % 8 / 8.0) * scale(o / 20, i / 40); });
    }

    void gptq_data() {
        QTest::addColumn<int>("bits");
        QTest::addColumn<bool>("isSecondFormat");
        for (const int bits : {2, 3, 4, 8})
            QTest::addRow("%d bits", bits) << bits << (bits == 3);
    }

    void gptq() {
        QFETCH(int, bits);
        QFETCH(bool, isSecondFormat);
        const int levels = 1 << bits;
        for (const bool isShuffled : {false, true}) {
            const auto groupOf = [&](int input) { return isShuffled ? input % 3 : input / group; };
            expect(write(isSecondFormat
                             ? R"({"quant_method": "gptq", "group_size": 32, "checkpoint_format": "gptq_v2"})"
                             : R"({"quant_method": "gptq", "group_size": 32})",
                         gptqParts(bits, groupOf)),
                   QByteArray("qint" + QByteArray::number(bits)), [&](int o, int i) {
                       const int zero = (groupOf(i) + o) % levels + (isSecondFormat ? 0 : 1);
                       return static_cast<double>(code(o, i) % levels - zero) * scale(o, groupOf(i));
                   });
        }
    }

    void awq() {
        const auto outputAt = [](int column) {
            return column / 8 * 8 + std::array{0, 2, 4, 6, 1, 3, 5, 7}.at(column % 8);
        };
        expect(write({}, {{"up.qweight",
                           "I32",
                           {inputs, outputs / 8},
                           packed(inputs, outputs, 4, false, [&](int i, int at) { return code(outputAt(at), i); })},
                          {"up.qzeros",
                           "I32",
                           {3, outputs / 8},
                           packed(3, outputs, 4, false, [&](int part, int at) { return part + outputAt(at); })},
                          {"up.scales",
                           "F32",
                           {3, outputs},
                           table<float>(3, outputs, [](int part, int o) { return scale(o, part); })}}),
               "qint4", [](int o, int i) {
                   return static_cast<double>(code(o, i) % 16 - (i / group + o) % 16) * scale(o, i / group);
               });
    }

    void bitsAndBytesBlocksRunAcrossRows() {
        const std::string state = R"({"shape": [32, 96], "blocksize": 64})";
        const auto level = [](int, int bits) { return (bits - 7) / 8.0; };
        expect(write({}, {{"up.weight",
                           "U8",
                           {outputs * inputs / 2, 1},
                           packed(outputs, inputs, 4, false, [](int o, int i) { return code(o, i ^ 1); })},
                          {"up.weight.absmax", "F32", {48}, table<float>(48, 1, scale)},
                          {"up.weight.quant_map", "F32", {16}, table<float>(1, 16, level)},
                          {"up.weight.quant_state.bitsandbytes__nf4",
                           "U8",
                           {std::ssize(state)},
                           std::vector(state.begin(), state.end())}}),
               "nf4", [&](int o, int i) { return level(0, code(o, i) % 16) * scale((o * inputs + i) / 64, 0); });
    }

    void compressedTensors() {
        expect(write({}, {{"up.weight_packed", "I32", {outputs, inputs / 8}, packed(outputs, inputs, 4, false, code)},
                          {"up.weight_scale", "F32", {outputs, 3}, table<float>(outputs, 3, scale)},
                          {"up.weight_shape", "I64", {2}, std::vector<std::int64_t>{outputs, inputs}}}),
               "qint4", [](int o, int i) { return (code(o, i) % 16 - 8.0) * scale(o, i / group); });
    }

    void mlx() {
        expect(write(R"({"group_size": 32, "bits": 6})",
                     {{"up.weight", "U32", {outputs, inputs * 6 / 32}, packed(outputs, inputs, 6, false, code)},
                      {"up.scales", "F32", {outputs, 3}, table<float>(outputs, 3, scale)},
                      {"up.biases", "F32", {outputs, 3}, table<float>(outputs, 3, std::minus())}}),
               "qint6", [](int o, int i) {
                   const int part = i / group;
                   return static_cast<double>(code(o, i) % 64) * scale(o, part) + (o - part);
               });
    }

    void nvfp4IsDividedOrMultiplied() {
        const auto partsNamed = [](const char* codes, const char* whole) {
            return std::vector<StoredTensor>{
                {codes, "U8", {outputs, inputs / 2}, packed(outputs, inputs, 4, false, code)},
                {"up.weight_scale",
                 "F8_E4M3",
                 {outputs, 6},
                 table<std::uint8_t>(outputs, 6, [](int, int part) { return 0x38 + 8 * part; })},
                {whole, "F32", {1}, std::vector{4.0F}}};
        };
        expect(write({}, partsNamed("up.weight_packed", "up.weight_global_scale")), "nvfp4",
               [](int o, int i) { return std::ldexp(e2m1(code(o, i)), i / 16) / 4; });
        expect(write({}, partsNamed("up.weight", "up.weight_scale_2")), "nvfp4",
               [](int o, int i) { return std::ldexp(e2m1(code(o, i)), i / 16) * 4; });
    }

    void anMxfp4ScaleMayBeNan() {
        const Collection model = open(write({}, {{"up_blocks", "U8", {1, 2, 1, 16}, packed(2, 32, 4, false, code)},
                                                 {"up_scales", "U8", {1, 2, 1}, std::vector<std::uint8_t>{129, 255}}}));
        const Tensor values = model.tensors.at(0).values.value();
        QCOMPARE(values.shape(), Shape({1, 32, 2}));
        for (int at = 0; const double value : valuesOneByOne(values)) {
            QCOMPARE(value, at % 2 == 0 ? 4 * e2m1(code(0, at / 2)) : qQNaN());
            ++at;
        }
    }

    void nothingIsGuessed() {
        std::vector<StoredTensor> parts = gptqParts(4, [](int input) { return input / group; });
        LOUPE_VERIFY_CONTAINS(causeIn(write({}, parts)), "two formats");
        LOUPE_VERIFY_CONTAINS(causeIn(write(R"({"quant_method": "aqlm"})", parts)), "\"aqlm\" is not known");
        parts.erase(parts.begin() + 2);
        LOUPE_VERIFY_CONTAINS(causeIn(write(R"({"quant_method": "gptq"})", parts)), "scales");
    }

    void theStoredTensorsCanStillBeHad() {
        const QString path =
            write(R"({"quant_method": "gptq"})", gptqParts(4, [](int input) { return input / group; }));
        QCOMPARE(open(path, OpenMode::Stored).tensors.size(), 4U);
        QCOMPARE(
            ScriptDriver().run(QString("print(len(loupe.load('%1')), len(loupe.load('%1', stored=True)))").arg(path)),
            "1 4");
    }

    void ggufTypesThatItsPythonPackageCannotDecode_data() {
        QTest::addColumn<int>("type");
        QTest::addColumn<QByteArray>("block");
        QTest::addColumn<int>("length");
        QTest::addColumn<std::vector<double>>("first");
        const auto block = [](const char* digits, int size) {
            return QByteArray::fromHex(digits).leftJustified(size, '\0');
        };
        QTest::newRow("q8_1") << 9 << block("0040 0000 01fe03", 36) << 32 << std::vector<double>{2, -4, 6, 0};
        QTest::newRow("q8_k") << 15 << block("00000040 01fe03", 292) << 256 << std::vector<double>{2, -4, 6, 0};
        QTest::newRow("q1_0") << 41 << block("0040 05", 18) << 128 << std::vector<double>{2, -2, 2, -2};
        QTest::newRow("q2_0") << 42 << block("0040 e41b 0003 02", 18) << 64
                              << std::vector<double>{-2, 0, 2, 4, 4, 2, 0, -2, -2, -2, -2, -2, 4, -2, -2, -2, 2, -2};
        QTest::newRow("another type as 42") << 42 << block("0040", 64) << 64 << std::vector<double>();
    }

    void ggufTypesThatItsPythonPackageCannotDecode() {
        QFETCH(int, type);
        QFETCH(QByteArray, block);
        QFETCH(int, length);
        QFETCH(std::vector<double>, first);
        QByteArray header;
        QDataStream stream(&header, QIODevice::WriteOnly);
        stream.setByteOrder(QDataStream::LittleEndian);
        stream << 0x46554747 << 3 << qint64{1} << qint64{0} << qint64{1} << qint8{'w'} << 1 << qint64{length} << type
               << qint64{0};
        const QString path = writeFile(m_folder->filePath("a.gguf"), header.leftJustified(64, '\0') + block);
        QCOMPARE(causeIn(path).contains("forks"), first.empty());
        forEachSimdTarget([&] {
            std::vector<double> values =
                first.empty() ? first : valuesOneByOne(open(path).tensors.at(0).values.value());
            values.resize(first.size());
            QCOMPARE(values, first);
        });
    }
};

LOUPE_TEST(QuantizedTest)
#include "quantized_test.moc"
