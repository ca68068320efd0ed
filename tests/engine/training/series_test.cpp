#include "engine/platform/file.h"
#include "engine/platform/job.h"
#include "engine/training/follower.h"
#include "engine/training/optimizer_state.h"
#include "engine/training/run_check.h"
#include "tests/app/command_line_driver.h"
#include "tests/support/checks.h"
#include "tests/support/sample_runs.h"

#include <QDir>

using namespace loupe;
using namespace loupe::testing;
using namespace loupe::training;

class SeriesTest : public CommandLineDriver {
    Q_OBJECT

    QString m_run;

    std::shared_ptr<const Series> read() const { return readSeries(m_run.toStdString(), Job()); }

    static std::vector<std::int64_t> stepsOf(const Series& series) {
        std::vector<std::int64_t> steps(series.columns.size());
        std::ranges::transform(series.columns, steps.begin(), &Series::Column::step);
        return steps;
    }

    /// The name of each entry of state, or its candidates. Shapes are given by one length.
    static QStringList namesOfState(const std::vector<std::pair<std::string, std::int64_t>>& weights,
                                    const Shape& entries, const char* modelType, bool isInModelOrder = false) {
        std::vector<Series::Row> rows;
        rows.reserve(weights.size() + entries.size());
        for (const auto& [name, length] : weights)
            rows.push_back({.name = name,
                            .member = {.name = name, .shape = {length}, .isInModelOrder = isInModelOrder},
                            .isFrozen = name.starts_with("frozen")});
        for (int number = 0; const std::int64_t length : entries) {
            const std::string name = "state." + std::to_string(number++) + ".m";
            rows.push_back({name, Member{.name = name, .shape = {length}}, true});
        }
        nameOptimizerState(rows, modelType);
        QStringList names;
        for (const Series::Row& row : std::span(rows).subspan(weights.size()))
            names << (row.candidates ? QString("%1 candidates").arg(row.candidates->size())
                                     : QString::fromStdString(row.name));
        return names;
    }

private slots:
    void init() {
        m_run = m_folder.filePath(QTest::currentTestFunction());
        QVERIFY(QDir().mkpath(m_run));
        qputenv("XDG_CACHE_HOME", (m_run + "-cache").toUtf8());
    }

    void tellsWhereARunWentWrong() {
        writeDivergingRun(m_run);
        const auto series = read();
        QCOMPARE(stepsOf(*series), (std::vector<std::int64_t>{5, 10, 15, 20, 100}));
        QCOMPARE(series->story,
                 "h.1.weight grows tenfold from step 15; its second moment overflows at step 20; it is NaN "
                 "from step 100. The loss is first NaN at step 100.");

        const Outcome checked = run({"check", "--json", m_run});
        QCOMPARE(checked.status, 1);
        QStringList alarms;
        for (const auto& each : QJsonDocument::fromJson(checked.out)["findings"].toArray())
            if (const QJsonObject finding = each.toObject(); finding["severity"] != "note")
                alarms << QString("%1 %2 %3")
                              .arg(finding["step"].toInt())
                              .arg(finding["kind"].toString(), finding["name"].toString());
        QCOMPARE(alarms.first(2), (QStringList{"15 growth h.1.weight", "20 inf h.1.weight.exp_avg_sq"}));
    }

    void blamesNoOneTensorIfManyAreLostAtOnce() {
        writeStep(m_run, 1, 1);
        writeStep(m_run, 2, 4);
        const std::vector lost(2400, std::nanf(""));
        writeSafetensors(writeStep(m_run, 3, 4) + "/model.safetensors",
                         {{"h.0.weight", {40, 60}, lost}, {"h.1.weight", {40, 60}, lost}});
        writeFile(writeStep(m_run, 4, 4) + "/model.safetensors", "cut");
        QCOMPARE(read()->story,
                 "2 tensors are NaN at once at step 3, so the checkpoints do not tell which was first. At step 2, "
                 "h.1.weight had changed most, by 300 %. Step 4 was not wholly read.");
    }

    void givesTheFiguresOfEachStep() {
        writeDivergingRun(m_run);
        const Outcome outcome = run({"series", "--json", m_run + "/checkpoint-?*", "h.[01].weight"});
        QCOMPARE(outcome.names(), (QStringList{"h.0.weight", "h.1.weight"}));
        const QJsonArray change = outcome.records().at(1)["change"].toArray();
        QVERIFY(change[0].isNull() && change[4].isNull());
        QVERIFY(std::abs(change[2].toDouble() - 9) < 1e-6);
        QCOMPARE(outcome.records().at(1)["nan"].toArray().last(), 1);
        QCOMPARE(QJsonDocument::fromJson(outcome.out)["loss"].toArray(), (QJsonArray{0.2, 0.1, 0.0625, 0.05, {}}));
        LOUPE_VERIFY_CONTAINS(run({"series", m_run}).out, "frozen");
        LOUPE_VERIFY_CONTAINS(run({"series", m_run + "/checkpoint-5"}).err, "no checkpoints");
    }

    void checkAlsoReadsWhatLiesBesideTheCheckpoints() {
        writeStep(m_run, 1, 1);
        writeStep(m_run, 2, 1.1F);
        QCOMPARE(run({"check", "--fail-on", "warning", m_run}).status, 0);
        writeFile(m_run + "/final.safetensors", "cut");
        LOUPE_VERIFY_CONTAINS(run({"check", m_run}).out, "unread  final.safetensors");
    }

    void whatStartsNearZeroMayGrow() {
        for (const auto& [step, gain] : {std::pair(0, 0.0F), {1, 1e-4F}, {2, 1e-2F}, {3, 1.0F}})
            writeStep(m_run, step, gain);
        const auto series = read();
        for (const Series::Event& event : series->events)
            QVERIFY(event.remark->kind != FindingKind::Growth && event.remark->kind != FindingKind::Zeros);
    }

    void findsCheckpointsByTheirNames_data() {
        QTest::addColumn<QStringList>("files");
        QTest::addColumn<QStringList>("checkpoints");
        const auto add = [](const char* files, const char* checkpoints) {
            QTest::newRow(files) << QString(files).split(' ') << QString(checkpoints).split(' ', Qt::SkipEmptyParts);
        };
        add("epoch_10.pt epoch_9.pt best.pt", "epoch_9.pt epoch_10.pt");
        add("model_step2.pt optim_step2.pt model_step1.pt optim_step1.pt", "model_step1.pt model_step2.pt");
        add("epoch=1-step=5-loss=0.9.ckpt epoch=0-step=9-loss=nan.ckpt",
            "epoch=0-step=9-loss=nan.ckpt epoch=1-step=5-loss=0.9.ckpt");
        add("checkpoint-1/model.pt tmp-checkpoint-2/model.pt epoch_3/samples.png", "checkpoint-1");
        add("gpt2-100.pt gpt2-20.pt", "gpt2-20.pt gpt2-100.pt");
        add("checkpoint-00001-of-00002.bin checkpoint-00002-of-00002.bin", "");
        add("consolidated.00.pth consolidated.01.pth", "");
        add("model.safetensors rng_state_0.pth rng_state_1.pth", "");
    }

    void findsCheckpointsByTheirNames() {
        QFETCH(QStringList, files);
        QFETCH(QStringList, checkpoints);
        QDir(m_run).removeRecursively();
        for (const QString& file : files) {
            QVERIFY(QFileInfo(m_run + '/' + file).dir().mkpath("."));
            writeFile(m_run + '/' + file, "x");
        }
        QStringList found;
        if (isRun(m_run.toStdString(), Job()))
            for (const SavedCheckpoint& checkpoint : findCheckpoints(m_run.toStdString(), Job()).checkpoints)
                found << QString::fromStdString(checkpoint.name);
        QCOMPARE(found, checkpoints);
    }

    void namesStateOnlyWhereTheFilesSettleIt() {
        QCOMPARE(namesOfState({{"h.10.a", 2}, {"frozen.a", 2}, {"h.9.a", 2}}, {2, 2}, ""),
                 (QStringList{"h.9.a.m", "h.10.a.m"}));
        const std::vector<std::pair<std::string, std::int64_t>> alike = {{"0.k_proj.weight", 3},
                                                                         {"0.q_proj.weight", 3}};
        QCOMPARE(namesOfState(alike, {3, 3}, ""), QStringList(2, "2 candidates"));
        QCOMPARE(namesOfState(alike, {3, 3}, "llama"), (QStringList{"0.q_proj.weight.m", "0.k_proj.weight.m"}));
        QCOMPARE(namesOfState(alike, {3}, "llama"), QStringList{"2 candidates"});
        const std::vector<std::pair<std::string, std::int64_t>> ordered = {{"z", 1}, {"y", 2}, {"x", 2}};
        QCOMPARE(namesOfState(ordered, {1, 2, 2}, "", true), (QStringList{"z.m", "y.m", "x.m"}));
        QCOMPARE(namesOfState(ordered, {2, 2, 1}, "", true), (QStringList{"2 candidates", "2 candidates", "z.m"}));
    }

    void aSecondLookTakesOnlyWhatIsUnchangedFromTheCache() {
        writeStep(m_run, 1, 1);
        const QString file = writeStep(m_run, 2, 1) + "/model.safetensors";
        QCOMPARE(read()->worst, Severity::Note);

        const auto written = std::filesystem::last_write_time(file.toStdString());
        QByteArray bytes = readFile(file);
        writeFile(file, bytes.replace(bytes.size() - 4, 4, "\xff\xff\xff\xff"));
        std::filesystem::last_write_time(file.toStdString(), written);
        QCOMPARE(read()->worst, Severity::Note);
        QCOMPARE(run({"check", m_run}).status, 1); // It never trusts the cache.

        const QDir cache(m_run + "-cache/tensorloupe/checkpoints");
        QCOMPARE(cache.entryList(QDir::Files).size(), 2);
        for (const QString& name : cache.entryList(QDir::Files))
            QVERIFY(QFile::resize(cache.filePath(name), 100));
        QCOMPARE(read()->worst, Severity::Fault);

        writeStep(m_run, 2, 1);
        QCOMPARE(read()->worst, Severity::Note);
    }

    void followsATrainer() {
        Follower follower(m_run.toStdString(), Follower::Mode::Live);
        std::shared_ptr<const Series> series;
        const auto stepsNow = [&] {
            for (Follower::News news{.waiting = 1}; news.waiting > 0;) {
                news = follower.look(Job());
                series = news.series ? news.series : series;
            }
            return stepsOf(*series);
        };
        using Steps = std::vector<std::int64_t>;
        const QString first = writeStep(m_run, 1, 1);
        backdate(first, 100);
        const QString second = writeStep(m_run, 2, 2);
        backdate(second, -1000); // As long as the test takes, it has only just been written.
        QCOMPARE(stepsNow(), Steps{1});

        QVERIFY(QFile::resize(second + "/optimizer.safetensors", 200));
        backdate(second, 10);
        QCOMPARE(stepsNow(), Steps{1});
        backdate(writeStep(m_run, 2, 2), 5);
        QCOMPARE(stepsNow(), (Steps{1, 2}));

        const File shown((first + "/model.safetensors").toStdString());
        stepsNow();
        for (const QFileInfo& descriptor : QDir("/proc/self/fd").entryInfoList(QDir::AllEntries | QDir::System))
            QVERIFY(!descriptor.symLinkTarget().startsWith(m_run));

        QVERIFY(QDir(first).removeRecursively());
        QCOMPARE(stepsNow(), (Steps{1, 2}));
        QVERIFY(series->columns[0].isDeleted);
        QCOMPARE(series->changeAt(1, 1), 1.0);

        QVERIFY(QFile::resize(writeStep(m_run, 3, 2) + "/model.safetensors", 200)); // The trainer has died.
        backdate(m_run + "/checkpoint-3", 100);
        QCOMPARE(stepsNow(), (Steps{1, 2, 3}));
        LOUPE_VERIFY_CONTAINS(QString::fromStdString(series->story),
                              "checkpoint-3/model.safetensors cannot be read at step 3");
    }
};

LOUPE_TEST(SeriesTest)
#include "series_test.moc"
