#include "engine/analysis/zero_runs.h"
#include "engine/health/check.h"
#include "tests/support/checks.h"
#include "tests/support/properties.h"
#include "tests/support/sample_files.h"

#include <QDir>
#include <QTemporaryDir>

#include <random>

using namespace loupe;
using namespace loupe::testing;

/// The findings, each planted in a small healthy model.
class CheckTest : public QObject {
    Q_OBJECT

    static constexpr float infinity = std::numeric_limits<float>::infinity();

    std::unique_ptr<QTemporaryDir> m_folder;
    std::vector<NamedValues> m_model;

    static NamedValues noise(std::string name, unsigned seed) {
        NamedValues matrix{std::move(name), {64, 128}, std::vector<float>(8192)};
        std::mt19937 bits(seed);
        std::ranges::generate(matrix.values, [&] { return (static_cast<float>(bits() % 2000) - 999.5F) / 20'000; });
        return matrix;
    }

    static QStringList findingsAt(const QString& path) {
        QStringList lines;
        for (const auto& [finding, file, tensor, step] : check(path.toStdString(), Job()).entries)
            lines << QString::fromStdString(
                fmt::format("{} {}: {}", nameOf(finding.kind), tensor.value_or(file), finding.message));
        return lines;
    }

    QString findings() const {
        return findingsAt(writeSafetensors(m_folder->filePath("model.safetensors"), m_model)).join('\n');
    }

private slots:
    void init() {
        m_folder = std::make_unique<QTemporaryDir>();
        m_model = {noise("h.0.weight", 0), noise("h.1.weight", 1), noise("h.10.weight", 2), noise("embed.weight", 3)};
    }

    void aHealthyModelHasNone() {
        m_model.push_back({"h.0.bias", {4096}, std::vector<float>(4096)});
        std::fill_n(m_model[3].values.begin() + 128, 8 * 128, 0); // Tokens for padding.
        for (std::size_t at = 0; at < 8192; ++at)                 // Pruned, with a few dead rows.
            m_model[2].values[at] = at % 2 == 0 || at < 2000 ? 0 : m_model[2].values[at];
        QCOMPARE(findings(), "");
    }

    void aBadValueIsFoundAtItsPlace() {
        m_model[0].values[130] = std::numeric_limits<float>::quiet_NaN();
        m_model[1].values[5] = m_model[1].values[9] = -infinity;
        m_model[2].values[8191] = 1.6e29F;
        m_model[3].values[1] = 512; // As far as one bit takes a float16.
        QCOMPARE(findings(), "nan h.0.weight: 1 NaN at [1, 2]\n"
                             "inf h.1.weight: 2 infinities, the first at [0, 5]\n"
                             "magnitude h.10.weight: no trained value is as large as its 1.6e+29 at [63, 127]\n"
                             "magnitude embed.weight: no trained value is as large as its 512 at [0, 1]");
    }

    void aHoleAndABlankMatrixAreWarnedOf() {
        std::ranges::fill(m_model[0].values, 0);
        std::fill_n(m_model[3].values.begin() + 300, 1024, 0);
        QCOMPARE(findings(), "zeros h.0.weight: all its 8,192 values are zero\n"
                             "zeros embed.weight: 1,024 zeros in a row, the first at [2, 44]");
    }

    void aMatrixIsHeldAgainstItsSiblings() {
        m_model[2].values = m_model[0].values;
        std::ranges::for_each(m_model[1].values, [](float& value) { value /= 200; });
        LOUPE_VERIFY_CONTAINS(findings(), "scale h.1.weight: its values are ");
        LOUPE_VERIFY_CONTAINS(
            findings(),
            "times as small as those of other layers\nduplicate h.10.weight: it is a copy of \"h.0.weight\"");
        std::ranges::reverse(m_model[2].values); // The same statistics are no proof.
        QVERIFY(!findings().contains("duplicate"));
    }

    void onlyZerosAndOneOtherValueMakeAMask() {
        m_model = {m_model[0],
                   {"causal", {2, 2}, {0, -infinity, 0, 0}},
                   {"both", {3}, {0, -infinity, infinity}},
                   {"lowest", {2, 2}, {0, -3e38F, 0, 0}},
                   {"h.1.weight", {2, 2}, {0, infinity, 0, 0}}};
        QCOMPARE(findings(), "mask causal: it holds only 0 and -inf\ninf both: 2 infinities, the first at [1]\n"
                             "mask lowest: it holds only 0 and -3e+38\ninf h.1.weight: 1 infinity at [0, 1]");
    }

    void theRulesForWeightsDoNotApplyToData() {
        m_model = {{"masses", {2, 2}, {2e30F, 3e30F, 1e30F, 5e30F}}, {"field", {64, 64}, std::vector<float>(4096)}};
        QCOMPARE(findings(), "");
    }

    void aFolderIsCheckedWithAllItsFilesAndEachOnce() {
        writeSafetensors(m_folder->filePath("a.safetensors"), {m_model[0]});
        writeFile(m_folder->filePath("model.safetensors.index.json"),
                  R"({"weight_map": {"h.0.weight": "a.safetensors"}})");
        QVERIFY(QDir(m_folder->path()).mkdir("later"));
        writeSafetensors(m_folder->filePath("later/optimizer.safetensors"), {{"0.exp_avg", {2}, {1, infinity}}});
        writeFile(m_folder->filePath("cut.pt"), readFile(fixture("formats/views.pt")).left(900));
        writeFile(m_folder->filePath("vocabulary.txt"), "the\nof\n");
        const CheckReport report = check(m_folder->path().toStdString(), Job());
        QCOMPARE(report.valuesRead, 8192 + 2);
        QCOMPARE(report.entries.size(), 2);
        QVERIFY(report.entries[0].file == "cut.pt" && report.entries[0].finding.kind == FindingKind::Unread);
        QCOMPARE(report.entries[1].file, "later/optimizer.safetensors");
    }

    void whatFollowsTheLastArrayIsNotPassedOver() {
        const QByteArray array = readFile(fixture("formats/fortran.npy"));
        LOUPE_VERIFY_CONTAINS(findingsAt(writeFile(m_folder->filePath("a.npy"), array + array.left(200))).join('\n'),
                              "unread a.npy: its last 200 bytes were not read");
    }

    void runsOfZerosAreFoundAcrossPieces() {
        QVERIFY(holds([] {
            constexpr std::int64_t piece = 32 << 10; // Of doubles, in a walk.
            const std::int64_t shortest = draw(1, 40);
            std::vector<double> values(3 * piece + draw(0, 50), 1);
            for (int holes = 0; holes < 6; ++holes) {
                const std::int64_t begin =
                    std::clamp<std::int64_t>(draw(0, 3) * piece + draw(-60, 60), 0, std::ssize(values));
                std::fill_n(values.begin() + begin, std::min(draw(0, 60), std::ssize(values) - begin), 0);
            }
            std::vector<Range> wanted;
            const double* const all = values.data();
            for (std::int64_t at = 0, end = std::ssize(values), begin = 0; at <= end; ++at) {
                if (at < end && all[at] == 0)
                    continue;
                if (at - begin >= shortest)
                    wanted.push_back({begin, at});
                begin = at + 1;
            }
            require(zeroRunsIn(tensorOf(Scalar::Float64, values), shortest, Job()) == wanted, "runs");
        }));
    }
};

LOUPE_TEST(CheckTest)
#include "check_test.moc"
