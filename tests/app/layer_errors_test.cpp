#include "tests/app/command_line_driver.h"
#include "tests/support/checks.h"
#include "tests/support/script_driver.h"

#include <cmath>

using namespace loupe;
using namespace loupe::testing;

/// What `diff` makes of whole models: layers, rescaled channels and adapters.
class LayerErrorsTest : public CommandLineDriver {
    Q_OBJECT

    QString path(const char* name) const { return m_folder.filePath(name); }

    static QJsonObject recordOf(const Outcome& outcome, const QString& name) {
        return outcome.records().at(outcome.names().indexOf(name)).toObject();
    }

    /// As eight bits, with the columns multiplied first.
    static std::vector<StoredTensor> quantized(const NamedValues& weight, const std::function<float(int)>& factorOf) {
        std::vector<std::int8_t> codes;
        codes.reserve(weight.values.size());
        for (int at = 0; const float value : weight.values)
            codes.push_back(static_cast<std::int8_t>(std::lround(value * factorOf(at++ % 32) * 8)));
        return {{weight.name, "I8", weight.shape, codes}, {weight.name + "_scale", "F32", {1}, std::vector{0.125F}}};
    }

    QString writeAdapter(const QByteArray& settings, std::vector<NamedValues> more = {}) const {
        writeFile(path("adapter_config.json"), settings);
        more.push_back({"base_model.model.h.0.q.lora_A.weight", {4, 2}, {1, 2, 3, 4, 0, 0, 0, 0}});
        more.push_back({"base_model.model.h.0.q.lora_B.weight", {2, 4}, {1, 0, 0, 0, 1, 1, 0, 0}});
        return writeSafetensors(path("adapter_model.safetensors"), more);
    }

private slots:
    void errorsArePooledByLayerAndByModule() {
        const auto model = [](float up, float down) {
            return std::vector<NamedValues>{{"h.0.up.weight", {1}, {3}},
                                            {"h.0.down.weight", {1}, {4}},
                                            {"h.1.up.weight", {1}, {up}},
                                            {"h.1.down.weight", {1}, {down}}};
        };
        const QString a = writeSafetensors(path("a"), model(3, 4));
        const QString b = writeSafetensors(path("b"), model(3, 5));
        const QJsonDocument found = QJsonDocument::fromJson(run({"diff", a, b, "--json"}).out);
        QCOMPARE(found["layers"][0]["name"], "h.1");
        QCOMPARE(found["layers"][0]["rel_l2"].toDouble(), 0.2);
        QCOMPARE(found["modules"][0]["rel_l2"].toDouble(), 1 / std::sqrt(32));
        LOUPE_VERIFY_CONTAINS(run({"diff", a, b}).out, "worst layers: h.1 0.2\nworst modules: down 0.1768\n");
        LOUPE_VERIFY_CONTAINS(run({"diff", a, writeSafetensors(path("b"), model(NAN, 4))}).out, "h.1 (not known)");
    }

    void rescaledChannelsAreToldFromAWrongScale() {
        const auto factorOf = [](int column) { return column % 4 == 0 ? 3.0F : 1.0F; };
        const std::vector<NamedValues> original = {
            noise("h.0.up.weight", {300, 32}, 1), noise("h.1.up.weight", {300, 32}, 2),
            noise("h.0.norm.weight", {32}, 3), noise("h.0.other.weight", {32}, 4)};
        std::vector<StoredTensor> copy = quantized(original[0], factorOf);
        std::ranges::copy(quantized(original[1], [](int) { return 3.0F; }), std::back_inserter(copy));
        for (const int number : {2, 3}) {
            std::vector<float> gains = original[number].values;
            for (int column = 0; float& gain : gains)
                gain /= factorOf(number - 2 + column++);
            copy.emplace_back(original[number].name, "F32", Shape{32}, gains);
        }
        const Outcome found =
            run({"diff", writeSafetensors(path("a"), original), writeStored(path("b"), copy), "--json"});
        QVERIFY(recordOf(found, "h.0.up.weight")["rel_l2"].toDouble() > 0.9);
        QVERIFY(recordOf(found, "h.0.up.weight")["rescaled_rel_l2"].toDouble(1) < 0.04);
        QVERIFY(recordOf(found, "h.0.norm.weight")["rescaled_rel_l2"].toDouble(1) < 0.01);
        QVERIFY(!recordOf(found, "h.1.up.weight").contains("rescaled_rel_l2"));
        QVERIFY(!recordOf(found, "h.0.other.weight").contains("rescaled_rel_l2"));
        QCOMPARE(found.status, 1);
    }

    void anAdapterIsMerged_data() {
        QTest::addColumn<QByteArray>("settings");
        QTest::addColumn<std::vector<float>>("merged");
        QTest::newRow("plain") << QByteArray(R"({"lora_alpha": 8})") << std::vector<float>{2, 5, 10, 15};
        QTest::newRow("rank-stabilized") << QByteArray(R"({"lora_alpha": 2, "use_rslora": true})")
                                         << std::vector<float>{1, 3, 6, 9};
        QTest::newRow("an alpha of its own")
            << QByteArray(R"({"lora_alpha": 8, "alpha_pattern": {"k": 1, "q": 4}})") << std::vector<float>{1, 3, 6, 9};
        QTest::newRow("inputs down") << QByteArray(R"({"lora_alpha": 4, "fan_in_fan_out": true})")
                                     << std::vector<float>{1, 5, 4, 9};
    }

    void anAdapterIsMerged() {
        QFETCH(QByteArray, settings);
        QFETCH(std::vector<float>, merged);
        const NamedValues head = {"head.weight", {2}, {7, 8}};
        const QString adapter = writeAdapter(settings, {{"base_model.model.head.weight", {2}, head.values}});
        const QString base =
            writeSafetensors(path("a"), {counting("h.0.q.weight", {2, 2}), counting("head.weight", {2})});
        const Outcome found = run(
            {"diff", base, writeSafetensors(path("b"), {{"h.0.q.weight", {2, 2}, merged}, head}), "--lora", adapter});
        QCOMPARE(found.out + found.err, "2 tensors: 2 equal\n");
    }

    void anAdapterShowsItsUpdates() {
        QCOMPARE(ScriptDriver().run(QString("loupe.open_lora('%1')\nprint(h[0].q.weight.tolist())")
                                        .arg(writeAdapter(R"({"lora_alpha": 4})"))),
                 "[[1.0, 2.0], [4.0, 6.0]]");
    }

    void anAdapterThatCannotBeMergedSaysWhy() {
        const auto refusal = [&](const NamedValues& weight, const QString& adapter) {
            return run({"stats", writeSafetensors(path("a"), {weight}), "--lora", adapter}).err;
        };
        const QByteArray settings = R"({"lora_alpha": 4})";
        LOUPE_VERIFY_CONTAINS(refusal(counting("h.0.q.weight", {3, 2}), writeAdapter(settings)), "another model");
        LOUPE_VERIFY_CONTAINS(refusal(counting("h.0.k.weight", {2, 2}), writeAdapter(settings)), "does not have");
        LOUPE_VERIFY_CONTAINS(refusal(counting("h.0.q.weight", {2, 2}), writeAdapter("{}")), "lora_alpha");
        LOUPE_VERIFY_CONTAINS(
            refusal(counting("h.0.q.weight", {2, 2}),
                    writeAdapter(settings, {counting("base_model.model.h.0.q.lora_magnitude_vector", {2})})),
            "DoRA");
    }
};

LOUPE_TEST(LayerErrorsTest)
#include "layer_errors_test.moc"
