#include "tests/support/checks.h"
#include "tests/support/sample_files.h"
#include "tests/support/script_driver.h"
#include "tests/support/window_driver.h"
#include "ui/common/translations.h"
#include "ui/window/workbench.h"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QAccessible>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScrollBar>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTranslator>

using namespace loupe;
using namespace loupe::testing;

namespace {

const QChar mark = u'»';

bool isOperable(const QWidget& widget) {
    return qobject_cast<const QAbstractButton*>(&widget) || qobject_cast<const QComboBox*>(&widget) ||
           qobject_cast<const QAbstractSlider*>(&widget) || qobject_cast<const QAbstractSpinBox*>(&widget) ||
           qobject_cast<const QLineEdit*>(&widget);
}

/// Qt's own parts of a larger control, which are described and reached with it.
bool isPart(const QWidget& widget) {
    const QWidget* parent = widget.parentWidget();
    return qobject_cast<const QScrollBar*>(&widget) || isOperable(*parent) || qobject_cast<const QTabBar*>(parent) ||
           qobject_cast<const QDialogButtonBox*>(parent) || qobject_cast<const QAbstractItemView*>(parent);
}

} // namespace

/// Every control on every screen has a name, a tool tip and a way to it by keyboard, and can be translated.
class ControlsTest : public QObject {
    Q_OBJECT

    /// Marks all that can be translated.
    class MarkingTranslator : public QTranslator {
    public:
        bool isEmpty() const override { return false; }

        QString translate(const char* context, const char* source, const char*, int) const override {
            return context[0] == 'Q' ? QString() : QString::fromUtf8(source) + mark;
        }
    };

    MarkingTranslator m_translator;
    std::unique_ptr<WindowDriver> m_driver;
    QTemporaryDir m_folder;
    QStringList m_faults;

    MainWindow& window() const { return m_driver->window(); }

    static QSet<const QWidget*> reachedByTab(const QWidget& root) {
        QSet<const QWidget*> reached;
        for (const QWidget* each = root.nextInFocusChain(); each != &root; each = each->nextInFocusChain())
            if ((each->focusPolicy() & Qt::TabFocus) != 0)
                reached << each;
        return reached;
    }

    void inspect(const QWidget& root) {
        const QSet<const QWidget*> reached = reachedByTab(root);
        for (QWidget* widget : root.findChildren<QWidget*>()) {
            const bool takesFocus = reached.contains(widget) && !widget->focusProxy();
            if (!widget->isVisible() || widget->window() != &root || isPart(*widget) ||
                !(isOperable(*widget) || takesFocus))
                continue;
            const QString name = QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
            const auto require = [&](bool holds, const char* what) {
                if (!holds)
                    m_faults << QString("%1 \"%2\" (%3) in %4 %5")
                                    .arg(widget->metaObject()->className(), widget->objectName(), name,
                                         widget->parent()->metaObject()->className(), what);
            };
            require(!name.isEmpty(), "has no name");
            require(widget->toolTip().isEmpty() || widget->toolTip().contains(mark) || name.contains(mark) ||
                        widget->inherits("loupe::LinkRow"),
                    "cannot be translated");
            if (!isOperable(*widget))
                continue; // A view has tool tips for its items.
            require(!widget->toolTip().isEmpty(), "has no tool tip");
            const bool hasShortcut =
                std::ranges::any_of(widget->actions(), [](const QAction* each) { return !each->shortcut().isEmpty(); });
            require(reached.contains(widget) || hasShortcut, "is out of the keyboard's reach");
        }
    }

    void inspectAfter(const char* command) {
        m_driver->trigger(command);
        inspectAll();
    }

    void inspectAll() {
        QWidget* dialog = QApplication::activeModalWidget();
        QWidget& foremost = dialog ? *dialog : window();
        inspect(foremost);
        if (const QString folder = qEnvironmentVariable("LOUPE_SCREENSHOTS"); !folder.isEmpty()) {
            static int number = 0;
            foremost.grab().save(QString("%1/controls-%2.png").arg(folder).arg(++number));
        }
        if (dialog)
            dialog->close();
    }

private slots:
    void initTestCase() {
        installTranslations(QLocale::c(), m_folder.path());
        QVERIFY(QCoreApplication::installTranslator(&m_translator));
    }

    void init() { m_driver = std::make_unique<WindowDriver>(); }

    void cleanup() {
        m_driver.reset();
        m_faults.removeDuplicates();
        const QString faults = std::exchange(m_faults, {}).join('\n');
        QVERIFY2(faults.isEmpty(), qPrintable(faults));
    }

    void theStartPageAndTheMenus() {
        inspectAll();
        for (const QMenu* menu : window().findChildren<QMenu*>())
            for (const QAction* action : menu->actions())
                if (!action->objectName().isEmpty() && !action->text().contains(mark))
                    m_faults << action->text() + " cannot be translated";
    }

    void aCheckpoint() {
        inspectAfter("openSample");
        m_driver->open(fixture("formats/views.pt"));
        inspectAfter("compareTab");
        inspectAfter("storageTab");
        inspectAfter("saveAll");
        m_driver->open(fixture("formats/unfinished.bin"));
        inspectAll();
    }

    void theConsoleAndEachView() {
        window().console().run("a = torch.rand(4, 5, 3, 6, 6)\nb = a[0].exp()\nc = a[1]");
        inspectAfter("openConsole");
        m_driver->showTensor("a");
        for (const char* command :
             {"heatmapView", "gridView", "imageView", "tableView", "lineView", "storageTab", "playgroundToggle"})
            inspectAfter(command);
        for (const TabKind& kind : tabKinds())
            inspectAfter((std::string(kind.name) + "Tab").c_str());
    }

    void aModel() {
        m_driver->open(fixture("models/opset9.onnx"));
        inspectAll();
        inspectAfter("openSampleModel");
    }

    void aRun() { inspectAfter("openSampleRun"); }

    void aLesson() {
        window().openLesson(QString::fromStdString(bundledLessons().front()->name), 1);
        m_driver->settle();
        inspectAll();
        QCOMPARE(m_driver->find<QLabel>("lessonTitle").text(), QString("Strides say how far to jump") + mark);
        for (const Lesson::Choice& choice : bundledLessons().front()->pages.at(2).choices)
            QVERIFY(choice.printed());
    }

    void whatTheEngineSays() {
        m_driver->open(writeFile(m_folder.filePath("packed.gz"), "\x1f\x8b and sixteen bytes more"));
        LOUPE_VERIFY_CONTAINS(m_driver->notice(), QString("unpack it first") + mark);

        ScriptDriver console;
        LOUPE_VERIFY_CONTAINS(console.run("np.linalg.inv(np.ones((2, 2)))"), mark);
        LOUPE_VERIFY_CONTAINS(console.run("print(np.cumsum)"), QString("The running sums.") + mark);
        QCOMPARE(console.run("a = np.zeros(3)[[0]]\nprint(a)"), "[0.]");
        console.run("b = a[[0]]");
        QCOMPARE(console.memoryLine(), QString("copy, 8 B: a list index cannot be written as strides") + mark + mark);
    }

    void rawBytes() {
        m_driver->trigger("openRaw");
        m_driver->answerFileDialog(writeFile(m_folder.filePath("bytes"), "12345678"));
        QVERIFY(m_driver->find("rawShape").isVisible());
        inspectAll();
    }
};

LOUPE_TEST(ControlsTest)
#include "controls_test.moc"
