#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"
#include "ui/window/workbench.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QTableView>
#include <QTemporaryDir>
#include <QTextBlock>

using namespace loupe;
using namespace loupe::testing;

class ConsoleTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_driver;
    QTemporaryDir m_folder;

    QPlainTextEdit& input() const { return m_driver->find<QPlainTextEdit>("codeInput"); }
    QString transcript() const { return m_driver->find<QPlainTextEdit>("transcript").toPlainText(); }
    Document& variables() const { return *m_driver->window().documents().variables(); }

    void paste(const QString& code) {
        m_driver->window().workbench().showConsole();
        QApplication::clipboard()->setText(code);
        input().paste();
        QTest::keyClick(&input(), Qt::Key_Return, Qt::ControlModifier);
    }

    /// The last line that it leaves.
    QString enter(const QString& code) {
        paste(code);
        m_driver->settle();
        return transcript().section('\n', -1);
    }

private slots:
    void init() {
        m_driver = std::make_unique<WindowDriver>();
        m_driver->click(m_driver->find("openConsole"));
    }

    void cleanup() { m_driver.reset(); }

    void amongManyVariablesTheAnswerComesFirstAndThePanelsFollow() {
        QString many;
        for (int number = 0; number < 70; ++number)
            many += QString("a%1 = np.ones(2)\n").arg(number);
        enter(many);
        std::size_t listedAtAnswer = 0;
        ConsoleState& console = m_driver->window().console();
        console.perform(command::Run{.source = "b = a0 + 1", .language = script::Language::Python, .isTyped = true},
                        this,
                        [&](const ConsoleState::Outcome&) { listedAtAnswer = variables().listing().tensors.size(); });
        m_driver->settle();
        QCOMPARE(listedAtAnswer, 70);
        QCOMPARE(variables().listing().tensors.size(), 71);
        QCOMPARE(console.graph()->nodes.back().op, "add");
    }

    void theVariablesOutliveAReaderThatIsStopped() {
        enter("kept = np.arange(3) + 40");
        QByteArray bytes = readFile(fixture("formats/parts.h5"));
        bytes[bytes.indexOf("HEAP") + 96] = '\x40'; // A free block that follows itself.
        m_driver->open(writeFile(m_folder.filePath("endless.h5"), bytes));
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), "endless.h5");
        QCOMPARE(enter("print(kept)"), "[40 41 42]");
    }

    void pastedCodeBringsItsLanguage() {
        using enum script::Language;
        const ConsoleState& console = m_driver->window().console();
        QCOMPARE(enter("const a = tf.ones([2]);\nconsole.log(a.size)"), "2");
        QCOMPARE(console.language(), JavaScript);
        QCOMPARE(enter("a.size === 2"), "true");
        QCOMPARE(enter("import numpy as np\r\n7 // 2"), "3");
        QCOMPARE(console.language(), Python);
        QCOMPARE(enter("let = 3\nlet + 1"), "4");
        QCOMPARE(enter("th> t = torch.range(1, 3)\nth> t:sum() + let"), "9");
        QCOMPARE(console.language(), Lua);
    }

    void aFigureGetsATabFollowsUndoAndIsExported() {
        auto& plot = m_driver->find<Plot>("figure");
        QVERIFY(!m_driver->window().findChild<QAction*>("figuresTab")->isVisible());
        enter("import matplotlib.pyplot as plt\nplt.imshow(np.array([[[1., 0, 0], [0, 0, 1]]]))");
        const QImage shown = plot.grab().toImage();
        QVERIFY(plot.isVisible() && showsColour(shown, {plot.width() * 0.4, plot.height() * 0.5}, 2, qRgb(255, 0, 0)));
        enter(
            "figure, (left, right) = plt.subplots(1, 2); left.plot([1, np.inf, 3]); right.hist([1, 2, 2]); plt.show()");
        QCOMPARE(m_driver->find<QLabel>("figurePosition").text(), "2 of 2");
        QVERIFY(plot.axisRectCount() == 2 && plot.plottableCount() == 2);
        m_driver->click(m_driver->find("exportFigure"));
        m_driver->answerFileDialog(m_folder.filePath("figure.png"));
        QVERIFY(!QImage(m_folder.filePath("figure.png")).isNull());
        m_driver->window().console().perform(command::Travel{-2});
        m_driver->settle();
        QVERIFY(!plot.isVisible());
    }

    void theReferenceIsSearchedAndShowsSource() {
        m_driver->key(Qt::Key_F1);
        const auto detailsOf = [&](const QString& words) {
            m_driver->find<QLineEdit>("referenceSearch").setText(words);
            return m_driver->find<QPlainTextEdit>("referenceDetails").toPlainText();
        };
        QVERIFY(detailsOf("np ravel").startsWith("np.ravel(a"));
        QCOMPARE(m_driver->find<QTableView>("referenceTable").model()->index(0, 1).data(), "view or copy");
        LOUPE_VERIFY_CONTAINS(detailsOf("nn.Linear"), "def forward(");
        QCOMPARE(detailsOf("no such thing at all"), "");
    }

    void eachStatementSaysWhatItDidToMemory() {
        QVERIFY(input().hasFocus());
        m_driver->type("a = np.zeros((3, 4))");
        m_driver->key(Qt::Key_Return);
        enter("b = a[:, [0, 2]]\nprint(1, end='')\nprint(b.shape)\nb.size");
        QCOMPARE(transcript(), ">>> a = np.zeros((3, 4))\n    ↳ new, 96 B\n>>> b = a[:, [0, 2]]\n"
                               "    ↳ copy, 48 B: a list index cannot be written as strides\n"
                               ">>> print(1, end='')\n1\n>>> print(b.shape)\n(3, 2)\n>>> b.size\n6");
        const QTextBlock code = m_driver->find<QPlainTextEdit>("transcript").document()->firstBlock();
        QVERIFY(std::ranges::any_of(code.layout()->formats(), [](const QTextLayout::FormatRange& range) {
            return range.format.foreground() == theme().warning;
        }));
    }

    void aVariableOpensAndFollowsWritesThroughItsViews() {
        enter("a = np.zeros((3, 4)); b = a[1]; c = a.copy()");
        m_driver->showTensor("a");
        QCOMPARE(m_driver->find<QLabel>("sliceTitle").text(), "a[:, :]");
        QCOMPARE(m_driver->focus().info()->viewsOfStorage, 2);
        enter("b[2] = np.nan");
        QCOMPARE(m_driver->focus().info()->name, "a");
        QCOMPARE(m_driver->focus().statistics()->nan, 1);
        QCOMPARE(variables().tensorsWith(FindingKind::Nan).size(), 2);
        QVERIFY(input().hasFocus());
        enter("del a");
        QVERIFY(!m_driver->focus().info() && variables().listing().tensors.size() == 2);
    }

    void theTensorsOfOpenFilesGoByTheirNames() {
        const QString path = m_folder.filePath("model.safetensors");
        writeSafetensors(path, {counting("layers.0.weight", {2, 2}), counting("bias", {3})});
        m_driver->open(path);
        QCOMPARE(enter("print(layers[0].weight.sum().item(), tensors['bias'].tolist(), list(tensors))"),
                 "    ↳ new, 4 B");
        LOUPE_VERIFY_CONTAINS(transcript(), "6.0 [0.0, 1.0, 2.0] ['bias', 'layers.0.weight']");
        enter("w = bias; w += 1");
        QCOMPARE(enter("bias.tolist()"), "[1.0, 2.0, 3.0]");
        QVERIFY(!m_driver->focus().document()->holdsVariables());
        m_driver->showTensor("bias");
        QCOMPARE(toDouble(m_driver->focus().statistics()->max), 3);
        LOUPE_VERIFY_CONTAINS(enter("layers[0].wieght"), "did you mean 'weight'");

        writeSafetensors(m_folder.filePath("other.safetensors"), {counting("bias", {1})});
        m_driver->open(m_folder.filePath("other.safetensors"));
        LOUPE_VERIFY_CONTAINS(enter("bias"), "several open files");
        QCOMPARE(enter("files['other.safetensors'].bias.shape, files[0]['bias'].shape"),
                 "(torch.Size([1]), torch.Size([3]))");
    }

    void anErrorPointsAtItsPlaceAndLosesNothing() {
        enter("a = np.ones(2)\nb = a +* 2");
        QVERIFY2(transcript().startsWith("    b = a +* 2\n           ^\nLine 2, column 8: "), qPrintable(transcript()));
        LOUPE_VERIFY_CONTAINS(enter("a = np.ones(2)\nnp.zeros(10 ** 15)"), "more than this machine's");
        LOUPE_VERIFY_CONTAINS(enter("def f():\n    f()\nf()"), "1,000");
        QCOMPARE(enter("a"), "array([1., 1.])");
        QCOMPARE(enter("print('<b>\\x1b[2J')"), "<b>\\x1b[2J");
    }

    void aBlockWaitsForItsEmptyLineAndHistoryRecallsIt() {
        for (const char* line : {"for i in range(2):", "print(i)", ""}) {
            QVERIFY(transcript().isEmpty());
            m_driver->type(line);
            m_driver->key(Qt::Key_Return);
        }
        QVERIFY(transcript().endsWith("0\n1"));
        m_driver->type("draft");
        m_driver->key(Qt::Key_Up);
        QCOMPARE(input().toPlainText(), "for i in range(2):\n    print(i)");
        m_driver->key(Qt::Key_Down);
        QCOMPARE(input().toPlainText(), "draft");
    }

    void historyOutlastsTheWindow() {
        const QString settings = m_folder.filePath("settings.ini");
        m_driver = std::make_unique<WindowDriver>(Preferences(), settings);
        m_driver->key(Qt::Key_J, Qt::ControlModifier);
        enter("print('a, b',\n      \"@é\")");
        m_driver->window().close();
        m_driver->find<QMessageBox>({}).button(QMessageBox::Discard)->click();
        m_driver = std::make_unique<WindowDriver>(Preferences::read(settings));
        m_driver->key(Qt::Key_J, Qt::ControlModifier);
        m_driver->key(Qt::Key_Up);
        QCOMPARE(input().toPlainText(), "print('a, b',\n      \"@é\")");
    }

    void tabCompletes() {
        m_driver->type("np.linsp");
        m_driver->key(Qt::Key_Tab);
        QCOMPARE(input().toPlainText(), "np.linspace");
        m_driver->type("(np.linalg.sv");
        m_driver->key(Qt::Key_Tab);
        QVERIFY(QApplication::activePopupWidget());
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Down);
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
        QCOMPARE(input().toPlainText(), "np.linspace(np.linalg.svdvals");
    }

    void bothLanguagesSeeTheSameVariables() {
        enter("t = tf.tensor([3, 1])");
        m_driver->choose("language", "JavaScript");
        QCOMPARE(enter("console.log(t.dataSync().sort())"), "1,3");
    }

    void filesOpenDuringAnEndlessLoopWhichInterruptUndoes() {
        enter("a = np.zeros(3)");
        paste("while True:\n    a += 1\n    print(a)");
        QVERIFY(eventually([&] { return m_driver->find("interrupt").isVisible(); }));
        const QString path = m_folder.filePath("meanwhile.safetensors");
        writeSafetensors(path, {counting("x", {4, 4})});
        m_driver->window().documents().open(path);
        QVERIFY(eventually([&] { return m_driver->focus().statistics() != nullptr; }));
        QVERIFY(m_driver->window().console().busy());
        m_driver->click(m_driver->find("interrupt"));
        LOUPE_VERIFY_CONTAINS(transcript(), "is put back.\n>>> loupe.open(");
        QCOMPARE(enter("a"), "array([0., 0., 0.])");
    }

    void theWindowClosesDuringAnEndlessLoop() {
        paste("while True: pass");
        QVERIFY(eventually([&] { return transcript().contains("while"); }));
    }

    void variablesAreSavedAndOpenAgain() {
        enter("a = torch.arange(6); b = a[::2]");
        DocumentList& documents = m_driver->window().documents();
        documents.save(variables(), {}, m_folder.filePath("all.pt"));
        documents.save(variables(), {{"b"}}, m_folder.filePath("b.npy"));
        m_driver->settle();
        m_driver->open(m_folder.filePath("all.pt"));
        QCOMPARE(m_driver->focus().document()->listing().tensors.at(1).viewsOfStorage, 2);
        QCOMPARE(enter(QString("np.load('%1').tolist()").arg(m_folder.filePath("b.npy"))), "    ↳ new, 24 B");
        LOUPE_VERIFY_CONTAINS(transcript(), "[0, 2, 4]");
    }
};

LOUPE_TEST(ConsoleTest)
#include "console_test.moc"
