#include "engine/catalog/listing.h"
#include "engine/queries/opening.h"
#include "engine/queries/relatives.h"
#include "engine/queries/scan.h"
#include "engine/queries/statistics.h"
#include "engine/session/session.h"
#include "tests/support/checks.h"
#include "tests/support/sample_files.h"

#include <QTemporaryDir>

#include <latch>
#include <thread>

using namespace loupe;
using namespace loupe::testing;

namespace {

/// Keeps what a query answered.
template <typename Result>
struct Answer {
    Reply<Result> reply() {
        return {[this](Result given) { result = std::move(given); }, [this](const Error& given) { error = given; }};
    }

    std::optional<Result> result;
    std::optional<Error> error;
};

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Session> m_session;
    QTemporaryDir m_folder;

    void settle() { QTRY_VERIFY_WITH_TIMEOUT(m_session->idle(), 60'000); }

    std::shared_ptr<const Listing> open(CollectionId file, const QString& path) {
        Answer<std::shared_ptr<const Listing>> answer;
        const Ticket ticket = m_session->ask(OpenFileQuery{file, path.toStdString()}, answer.reply());
        settle();
        return answer.result.value();
    }

    static QStringList labelsUnder(const NameTree& tree, std::uint32_t node) {
        QStringList labels;
        for (const std::uint32_t child : tree[node].children)
            labels << QString::fromStdString(tree[child].label);
        return labels;
    }

private slots:
    void init() {
        m_session = std::make_unique<Session>([this](std::function<void()> reply) {
            QMetaObject::invokeMethod(this, std::move(reply), Qt::QueuedConnection);
        });
    }

    void workRunsElsewhereAndIsAnsweredHere() {
        Answer<std::thread::id> answer;
        const Ticket ticket = m_session->compute<std::thread::id>(
            Priority::Visible, [](const Job&) { return std::this_thread::get_id(); }, answer.reply());
        QVERIFY(ticket.pending() && !answer.result);
        settle();
        QVERIFY(!ticket.pending() && answer.result && answer.result != std::this_thread::get_id());
    }

    void droppingATicketStopsItsJobAndItsReply() {
        std::latch started(1);
        Answer<int> answer;
        const auto endless = [&](const Job& job) {
            job.expect(4);
            job.advance(1);
            started.count_down();
            while (!job.cancelled())
                std::this_thread::yield();
            return 1;
        };
        Ticket ticket = m_session->compute<int>(Priority::Visible, endless, answer.reply());
        started.wait();
        QCOMPARE(ticket.progress(), 0.25);
        ticket = {};
        settle();
        QVERIFY(!answer.result && !answer.error);
    }

    void backgroundWorkGivesWay() {
        std::latch bothStarted(2);
        std::atomic<bool> urgentDone = false;
        Answer<bool> urgent;
        Answer<bool> background;
        const auto hurry = [&](const Job&) {
            bothStarted.arrive_and_wait();
            std::this_thread::sleep_for(std::chrono::milliseconds(30)); // Only gives the other a chance to be wrong.
            return urgentDone = true;
        };
        const auto dawdle = [&](const Job& job) -> bool {
            bothStarted.arrive_and_wait();
            job.checkpoint();
            return urgentDone;
        };
        const Ticket first = m_session->compute<bool>(Priority::Background, dawdle, background.reply());
        const Ticket second = m_session->compute<bool>(Priority::Visible, hurry, urgent.reply());
        settle();
        QCOMPARE(background.result, true);
    }

    void aCancelledOpeningLeavesNothingInTheCatalog() {
        Catalog catalog;
        Job job;
        const std::string path = fixture("formats/views.pt").toStdString();
        OpenFileQuery{1, path}.run(catalog, job);
        job.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, catalog.add(2, catalog.at(1), job));
        QVERIFY(!catalog.find(2) && catalog.remove(1).listing->key == CollectionKey({CollectionKind::File, path}));
        QVERIFY_THROWS_EXCEPTION(Cancelled, catalog.at(1));
    }

    void aFileNamedLikeARunIsAFile() {
        const auto listing = open(1, writeSafetensors(m_folder.filePath("a.onnx (run)"), {counting("a", {4})}));
        const CollectionKey run{CollectionKind::Run, m_folder.filePath("a.onnx").toStdString()};
        QVERIFY(listing->key.isStored() && listing->key != run);
        QCOMPARE(listing->key.address(), run.address());
    }

    void aListingKnowsWhatIsShared() {
        const auto listing = open(1, fixture("formats/views.pt"));
        const auto info = [&](const char* name) {
            return *std::ranges::find(listing->tensors, name, &TensorInfo::name);
        };
        QVERIFY(info("base").findings.has(FindingKind::Tied) && info("turned").findings.has(FindingKind::Tied));
        QVERIFY(info("even").findings.has(FindingKind::Overlap));
        QCOMPARE(info("broadcast").findings.worst(), Severity::None);
        QCOMPARE(info("part").unusedBytes, 96 * 4);
        QCOMPARE(listing->unusedBytes, 96 * 4 + 3 * 4); // Also the real parts that "negative" skips.

        Answer<std::vector<Relative>> answer;
        const Ticket ticket = m_session->ask(RelativesQuery{{1, 3}, 10}, answer.reply());
        settle();
        QCOMPARE(answer.result.value().size(), 5);
        QCOMPARE(answer.result.value()[3].relation, Relation::Disjoint); // The odd columns, seen from the even ones.
    }

    void theTreeGroupsNamesInNaturalOrder() {
        const auto listing =
            open(1, writeSafetensors(m_folder.filePath("tree"),
                                     {counting("model.layers.10.w", {1}), counting("model.layers.2.w", {2}),
                                      counting("model.layers.2.b", {3}), counting("head.w", {4})}));
        const NameTree& tree = listing->tree;
        QCOMPARE(labelsUnder(tree, NameTree::root), QStringList({"head.w", "model.layers"}));
        const std::uint32_t layers = tree[NameTree::root].children[1];
        QCOMPARE(labelsUnder(tree, layers), QStringList({"2", "10.w"}));
        QCOMPARE(tree[layers].bytes, 24);
    }

    void aLeadingSlashMakesNoGroup() {
        const auto listing =
            open(1, writeSafetensors(m_folder.filePath("paths"),
                                     {counting("/a/x", {1}), counting("/a/y", {1}), counting("/b", {1})}));
        QCOMPARE(labelsUnder(listing->tree, NameTree::root), QStringList({"a", "b"}));
    }

    void aScanComesWithItsFindings() {
        open(1, writeSafetensors(m_folder.filePath("findings"),
                                 {{"nan", {2}, {1, std::numeric_limits<float>::quiet_NaN()}}, counting("fine", {9})}));
        const auto results = std::make_shared<ScanResults>();
        Answer<std::monostate> answer;
        const Ticket ticket = m_session->ask(ScanQuery{1, {0, 1}, 8, results}, answer.reply());
        settle();
        std::map<std::size_t, std::vector<Finding>> found;
        for (const auto& [tensor, measurement] : results->take())
            found[tensor] = measurement.findings;
        QVERIFY(found.at(0).at(0).kind == FindingKind::Nan && found[0][0].index == Index{1});
        QVERIFY(found.at(1).empty());
    }

    void aQueryOnAChangedFileFails() {
        const QString path = writeSafetensors(m_folder.filePath("changing"), {counting("a", {4})});
        open(1, path);
        writeSafetensors(path, {counting("a", {8})});
        Answer<Statistics> answer;
        const Ticket ticket = m_session->ask(StatisticsQuery{{1, 0}, ComplexPart::Magnitude}, answer.reply());
        settle();
        QCOMPARE(answer.error.value().kind(), Error::Kind::FileChanged);
    }
};

LOUPE_TEST(SessionTest)
#include "session_test.moc"
