#include "engine/anatomy/embedding.h"
#include "engine/anatomy/norms.h"
#include "engine/anatomy/spectrum.h"
#include "engine/anatomy/vocabulary.h"
#include "engine/collection/model_grid.h"
#include "engine/formats/registry.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QTemporaryDir>

#include <bit>
#include <cmath>

using namespace loupe;
using namespace loupe::testing;

class AnatomyTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    /// H · diag(values) · the first rows of H, where H is Hadamard's matrix of that size, made orthonormal.
    static Tensor withSingularValues(unsigned rows, unsigned columns, const std::vector<double>& values) {
        std::vector<double> elements(std::size_t{rows} * columns);
        for (unsigned at = 0; at < elements.size(); ++at)
            for (unsigned number = 0; number < values.size(); ++number)
                elements[at] += (std::popcount(((at / columns) ^ (at % columns)) & number) % 2 == 0 ? 1 : -1) *
                                values[number] / std::sqrt(elements.size());
        return tensorOf(Scalar::Float64, elements, {rows, columns});
    }

    Collection modelWith(const NamedValues& weight, const char* neighbour, const QByteArray& contents) const {
        writeFile(m_folder.filePath(neighbour), contents);
        return openTensorFile(writeSafetensors(m_folder.filePath("model.safetensors"), {weight}).toStdString(), Job());
    }

private slots:
    void namesMakeLayersAndModules() {
        const std::vector<std::string_view> names = {"h.10.mlp.experts.3.up.weight", "h.2.attn.bias", "wte.weight",
                                                     "h.10.mlp.experts.11.up.weight", "vision/0/kernel"};
        const ModelGrid grid = ModelGrid::of(names);
        QCOMPARE(grid.columns, std::vector<std::string>({"attn.bias", "kernel", "mlp.experts.*.up"}));
        QCOMPARE(grid.rows.at(0).name() + ' ' + grid.rows.at(1).name() + ' ' + grid.rows.at(2).name(),
                 "h.2 h.10 vision.0");
        QVERIFY(!grid.places[2] && grid.places[0].value().column == grid.places[3].value().column);
        QCOMPARE(ModelGrid::of(names, {.unfolded = "mlp.experts.*.up"}).columns, std::vector<std::string>({"3", "11"}));
        QCOMPARE(ModelGrid::of(names, {.stacks = {"h"}}).rows.size(), 2U);
    }

    void normsOfRowsColumnsAndHeads() {
        const Collection model = modelWith({"h.0.q_proj.weight", {4, 2}, {3, 4, 0, 0, 1e-4F, 0, 0, 12}}, "config.json",
                                           R"({"hidden_size": 4, "num_attention_heads": 2})");
        const TensorEntry& weight = model.tensors.at(0);
        const Norms norms = Norms::of(weight.values.value(), Heads::of(model, weight, Job()), Job());
        QCOMPARE(norms.rows, std::vector<double>({5, 0, 1e-4F, 12}));
        QCOMPARE(norms.columns.at(1), std::sqrt(160));
        QCOMPARE(norms.heads.size(), 2U);
        QCOMPARE(norms.heads.at(0), 5);
        QCOMPARE(norms.deadRows, std::vector<std::int64_t>({1, 2}));
        QVERIFY(norms.deadColumns.empty());
    }

    void singularValuesAreExactOrSaidToBeEstimates() {
        std::vector<double> values(256);
        double squares = 0;
        double fourthPowers = 0;
        for (int number = 0; double& value : values) {
            value = 1e100 / std::sqrt(++number);
            squares += 1.0 / number;
            fourthPowers += 1.0 / number / number;
        }
        for (const auto& [rows, longestExact] : {std::pair(256U, 1024), std::pair(512U, 1024), std::pair(512U, 200)}) {
            const Spectrum found = Spectrum::of(withSingularValues(rows, 768 - rows, values), Job(), longestExact);
            const double tolerance = found.isEstimate ? 0.01 : 1e-9;
            QCOMPARE(found.isEstimate, longestExact < 256);
            QCOMPARE(found.values.size(), found.isEstimate ? 64U : 256U);
            for (std::size_t number = 0; number < found.values.size(); ++number)
                QVERIFY(std::abs(found.values[number] / values[number] - 1) < tolerance);
            QVERIFY(std::abs(found.effectiveRank * fourthPowers / squares / squares - 1) < tolerance);
        }
    }

    void aLowRankSurvivesTheEstimate() {
        const Spectrum found = Spectrum::of(withSingularValues(256, 256, {2, 2, 2}), Job(), 200);
        QVERIFY(std::abs(found.effectiveRank - 3) < 1e-9 && found.values.at(3) < 1e-6);
        QCOMPARE(found.holdingNineTenths, 3);
        LOUPE_VERIFY_CONTAINS(errorOf([] { Spectrum::of(withSingularValues(2, 2, {qQNaN()}), Job()); }), "not finite");
    }

    void tokensReadAsTheirText() {
        const Collection model = modelWith(
            counting("wte.weight", {6, 2}), "tokenizer.json",
            R"({"model": {"vocab": {"ĠcafÃ©": 0, "õ": 1, "Caf": 2, "dog": 3}}, "decoder": {"type": "ByteLevel"},
                "added_tokens": [{"id": 4, "content": "<|end|>"}]})");
        const auto vocabulary = Vocabulary::of(model, model.tensors.at(0), Job());
        QCOMPARE(vocabulary->tokens, std::vector<std::string>({" café", "<0xF5>", "Caf", "dog", "<|end|>", ""}));
        QCOMPARE(vocabulary->rare, std::vector<std::int64_t>({1, 4, 5}));
        QCOMPARE(vocabulary->search("caf", 9), std::vector<std::int64_t>({2, 0}));

        const QByteArray pieces = R"({"model": {"vocab": [["▁a", -1.0], ["<0x0A>", -2.0]]}})";
        const Collection fitting = modelWith(counting("shared.weight", {2, 2}), "tokenizer.json", pieces);
        QCOMPARE(Vocabulary::of(fitting, fitting.tensors.at(0), Job())->tokens, std::vector<std::string>({" a", "\n"}));
        const Collection other = modelWith(counting("shared.weight", {50, 2}), "tokenizer.json", pieces);
        QVERIFY(!Vocabulary::of(other, other.tensors.at(0), Job()));
    }

    void neighboursAndUntrainedRows() {
        std::vector<float> values = noise("", {100, 32}, 1).values;
        for (int column = 0; column < 32; ++column) {
            values[7 * 32 + column] = 3 * values[50 * 32 + column];
            values[20 * 32 + column] = values[99 * 32 + column] + values[column] / 100;
            values[97 * 32 + column] = values[98 * 32 + column] = values[99 * 32 + column];
            values[30 * 32 + column] /= 1000;
        }
        const Tensor embedding = tensorOf(Scalar::Float32, values, {100, 32});
        const std::vector<SimilarRow> nearest = nearestRows(embedding, 50, 3, Job());
        QVERIFY(nearest.size() == 3 && nearest[0].row == 7 && nearest[0].cosine > 0.9999 && nearest[1].cosine < 0.9);
        std::vector<std::int64_t> untrained;
        for (const SimilarRow& each : untrainedRows(embedding, std::vector<std::int64_t>{96, 97, 98, 99}, Job()))
            untrained.push_back(each.row);
        QCOMPARE(untrained, std::vector<std::int64_t>({20, 30, 97, 98, 99}));
    }
};

LOUPE_TEST(AnatomyTest)
#include "anatomy_test.moc"
