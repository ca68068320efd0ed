#include "tests/support/sample_files.h"
#include "tests/support/window_driver.h"
#include "ui/window/workbench.h"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QAccessible>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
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

/// Marks all that can be translated.
class MarkingTranslator : public QTranslator {
public:
    bool isEmpty() const override { return false; }

    QString translate(const char* context, const char* source, const char*, int) const override {
        return context[0] == 'Q' ? QString() : QString::fromUtf8(source) + mark;
    }
};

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
    void initTestCase() { QVERIFY(QCoreApplication::installTranslator(&m_translator)); }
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

    void aLesson() {
        window().openLesson(QString::fromStdString(bundledLessons().front()->name), 1);
        m_driver->settle();
        inspectAll();
    }

    void rawBytes() {
        m_driver->trigger("openRaw");
        m_driver->answerFileDialog(writeFile(m_folder.filePath("bytes"), "12345678"));
        QVERIFY(m_driver->find("rawShape").isVisible());
        inspectAll();
    }
};

QTEST_MAIN(ControlsTest)
#include "controls_test.moc"
