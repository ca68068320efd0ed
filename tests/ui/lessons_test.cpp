#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/graph/graph_view.h"
#include "ui/lesson/choice_button.h"
#include "ui/lesson/prose.h"
#include "ui/storage/diagram_view.h"
#include "ui/window/workbench.h"

using namespace loupe;
using namespace loupe::testing;

class LessonsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_driver;

    DiagramView& view() const { return m_driver->find<DiagramView>("diagram"); }
    QString text(const char* label) const {
        return QTextDocumentFragment::fromHtml(m_driver->find<QLabel>(label).text()).toPlainText();
    }
    QList<ChoiceButton*> choices() const { return m_driver->window().findChildren<ChoiceButton*>(); }

    void open(const QString& name, std::size_t page = 0) const {
        m_driver->window().openLesson(name, page);
        m_driver->settle();
    }

    /// For looking through the lessons: LOUPE_SCREENSHOTS names a folder.
    void photograph(const QString& name) const {
        if (const QString folder = qEnvironmentVariable("LOUPE_SCREENSHOTS"); !folder.isEmpty()) {
            eventually([&] { return !view().isMoving(); });
            m_driver->settle();
            m_driver->window().grab().save(folder + '/' + name + ".png");
        }
    }

private slots:
    void init() { m_driver = std::make_unique<WindowDriver>(); }
    void cleanup() { m_driver.reset(); }

    void aStudentGoesThroughTheWholeCourse() {
        m_driver->click(m_driver->find("bundledLesson"));
        for (int number = 1; const auto& lesson : bundledLessons()) {
            for (std::size_t step = 1; const Lesson::Page& page : lesson->pages) {
                const QString name = QString("%1-%2").arg(number, 2, 10, QChar('0')).arg(step++);
                QCOMPARE(m_driver->find<QLabel>("lessonTitle").text().toStdString(), page.title);
                if (!page.choices.empty()) {
                    QVERIFY(!m_driver->find("lessonOutput").isVisible() &&
                            !m_driver->find("lessonExplanation").isVisible());
                    photograph(name + "-asked");
                    m_driver->click(*choices().at(std::ranges::find(page.choices, true, &Lesson::Choice::right) -
                                                  page.choices.begin()));
                    QVERIFY(text("lessonExplanation").startsWith("Right."));
                }
                photograph(name);
                QCOMPARE(text("lessonOutput").contains("Error: "), !page.failure.empty());
                if (page.show.panel == Lesson::Show::Panel::Graph) {
                    QVERIFY2(m_driver->find<GraphView>("graph").isVisible() && !m_driver->find("minimap").isVisible(),
                             qPrintable(name + " does not fit"));
                } else {
                    QCOMPARE(view().diagram().written.toStdString(), page.show.subject);
                    QVERIFY2(!page.show.cell || view().spot(), qPrintable(name));
                    QVERIFY2(view().diagram().size.height() <= view().height(), qPrintable(name + " does not fit"));
                }
                QVERIFY(!m_driver->find("banner").isVisible() && m_driver->window().size() == QSize(1366, 768));
                m_driver->click(m_driver->find<QPushButton>("nextStep"));
            }
            ++number;
        }
        QVERIFY(!m_driver->find("lesson").isVisible() && m_driver->find("tree").isVisible() &&
                m_driver->window().close());
    }

    void aWrongAnswerIsMarkedAndTheCodeCanBeChanged() {
        open("view-or-copy", 2);
        m_driver->click(*choices().at(0));
        QVERIFY(text("lessonExplanation").startsWith("Not quite."));
        QCOMPARE(choices().at(1)->accessibleDescription(), "Right");
        auto& editor = m_driver->find<QPlainTextEdit>("lessonCode");
        editor.selectAll();
        editor.insertPlainText("s += 1\nprint(a)");
        for (int time = 0; time < 2; ++time) {
            m_driver->key(Qt::Key_F6);
            LOUPE_VERIFY_CONTAINS(text("lessonOutput"), "[11 20 31 40 51 60]");
        }
        m_driver->click(m_driver->find("restoreCode"));
        QCOMPARE(editor.toPlainText(), "c += 1\nprint(a)");
        m_driver->key(Qt::Key_Left, Qt::AltModifier);
        QCOMPARE(text("lessonPosition"), "Step 2 of 6");
    }

    void aTeachersOwnLessonOpensAndItsTextStaysText() {
        const QTemporaryDir folder;
        m_driver->window().open(
            writeFile(folder.filePath("own.lesson"),
                      "# <b>T\n## <i>One\nSee\n```\nprint('<h1>')\n```\n<img src=x> & **so** `a<b`"));
        m_driver->settle();
        QCOMPARE(text("lessonOutput"), "<h1>");
        QCOMPARE(text("lessonExplanation"), "<img src=x> & so a<b");
        m_driver->window().open(writeFile(folder.filePath("bad.lesson"), "# T\n## One\nShow: all"));
        m_driver->settle();
        LOUPE_VERIFY_CONTAINS(m_driver->find<QLabel>("notice").text(), "bad.lesson:3: ");
    }

    void presentationModeEnlargesEverythingAndGoesBack() {
        open("strides");
        const auto sizes = [&] {
            return std::vector{m_driver->find("lessonTitle").font().pointSizeF(),
                               m_driver->find("lessonCode").font().pointSizeF(),
                               m_driver->find("lessonExplanation").font().pointSizeF(),
                               m_driver->window().menuBar()->font().pointSizeF(),
                               m_driver->find("storageHeadline").font().pointSizeF(),
                               view().diagram().font.pointSizeF(),
                               1.0 * m_driver->find("lesson").width()};
        };
        const std::vector<double> before = sizes();
        m_driver->key(Qt::Key_F9);
        theme().apply(ThemeChoice::Dark);
        m_driver->settle();
        QCOMPARE(m_driver->window().size(), QSize(1366, 768));
        QVERIFY(std::ranges::equal(sizes(), before, [](double now, double then) { return now > 1.2 * then; }));
        m_driver->key(Qt::Key_F9);
        QVERIFY(
            std::ranges::equal(sizes(), before, [](double now, double then) { return std::abs(now - then) < 0.01; }));
    }
};

LOUPE_TEST(LessonsTest)
#include "lessons_test.moc"
