#include "tests/support/random_user.h"

#include "tests/support/sample_files.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLineEdit>
#include <QPointer>

namespace loupe::testing {
namespace {

QStringList originals() {
    QStringList paths = {MainWindow::samplePath(), fixture("models/opset9.onnx"), fixture("images/colours.png")};
    for (const char* name : {"types.pt", "views.pt", "stored.npz", "fortran.npy", "blocks.gguf", "kinds.h5"})
        paths << fixture(QString("formats/") + name);
    return paths;
}

QWidget* foremostDialog() {
    QWidget* popup = QApplication::activePopupWidget();
    return popup ? popup : QApplication::activeModalWidget();
}

} // namespace

RandomUser::RandomUser(WindowDriver& driver, const QString& folder, unsigned seed)
    : m_driver(&driver), m_folder(folder), m_random(seed) {
    for (const QString& original : originals())
        QFile::copy(original, m_folder.filePath(QFileInfo(original).fileName()));
    m_menuCloser.callOnTimeout([] {
        if (QWidget* popup = QApplication::activePopupWidget())
            popup->close();
    });
    m_menuCloser.start(100);
}

void RandomUser::act() {
    MainWindow& window = m_driver->window();
    const auto place = [&] { return QPoint(below(window.width()), 30 + below(window.height() - 30)); };
    Document* document = m_driver->focus().document();
    if (QWidget* dialog = foremostDialog()) {
        useDialog(*dialog);
    } else {
        window.activateWindow();
        switch (below(20)) {
        case 0: window.open(m_folder.filePath(oneOf(m_folder.entryList(QDir::Files)))); break;
        case 1:
        case 2:
            if (document && !document->listing().tensors.empty())
                m_driver->focus().select(document, below(std::ssize(document->listing().tensors)));
            break;
        case 3:
        case 4:
        case 5: useCommand(); break;
        case 6:
        case 7:
        case 8: useControl(window); break;
        case 9:
        case 10: pressKey(window); break;
        case 11: runStatement(); break;
        case 12: m_driver->turnWheel(window, place(), below(9) - 3); break;
        case 13: m_driver->move(window, place()); break;
        case 14: QTest::mouseDClick(window.windowHandle(), Qt::LeftButton, {}, place()); break;
        case 15:
            m_driver->press(window, place());
            m_driver->move(window, place());
            m_driver->release(window, place());
            break;
        case 16: below(4) == 0 ? meddleWithFile() : m_driver->settle(); break;
        default: QTest::mouseClick(window.windowHandle(), Qt::LeftButton, {}, place());
        }
    }
    QApplication::processEvents();
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    window.show(); // In case that was Quit.
}

void RandomUser::backOut() {
    for (QWidget* other : QApplication::topLevelWidgets())
        if (other != &m_driver->window())
            other->close();
    m_driver->window().activateWindow();
    m_driver->settle();
}

void RandomUser::useDialog(QWidget& dialog) {
    auto* chooser = qobject_cast<QFileDialog*>(&dialog);
    if (below(4) == 0) {
        dialog.close();
    } else if (chooser) { // Never at random, since it reaches the whole disk.
        const bool saves = chooser->acceptMode() == QFileDialog::AcceptSave;
        if (chooser->fileMode() == QFileDialog::Directory)
            return void(dialog.close());
        chooser->setOption(QFileDialog::DontConfirmOverwrite);
        auto* name = chooser->findChild<QLineEdit*>("fileNameEdit");
        name->setText(
            m_folder.filePath(saves ? QString("saved%1").arg(below(3)) : oneOf(m_folder.entryList(QDir::Files))));
        static_cast<QDialog*>(chooser)->accept();
    } else {
        below(2) == 0 ? pressKey(dialog) : useControl(dialog);
    }
}

void RandomUser::useControl(QWidget& root) {
    QList<QWidget*> controls = root.findChildren<QWidget*>();
    controls.removeIf([](const QWidget* each) {
        return !each->isVisible() || !each->isEnabled() || (each->focusPolicy() & Qt::TabFocus) == 0;
    });
    if (controls.isEmpty())
        return;
    QWidget* control = oneOf(controls);
    control->setFocus();
    if (auto* button = qobject_cast<QAbstractButton*>(control))
        button->click();
    else
        pressKey(*control->window());
}

void RandomUser::useCommand() {
    QList<QAction*> actions = m_driver->window().findChildren<QAction*>();
    actions.removeIf([](const QAction* each) {
        const bool isOffered = std::ranges::any_of(each->associatedObjects(), [](const QObject* holder) {
            return holder->inherits("QMenu") && !holder->inherits("loupe::BackendMenu"); // Vulkan would only be slow.
        });
        return !isOffered || !each->isEnabled() || each->objectName().isEmpty();
    });
    QApplication::clipboard()->setText(oneOf(QStringList{"1\t2\n3\t4", "x = 1", ""}));
    oneOf(actions)->trigger();
}

void RandomUser::pressKey(QWidget& root) {
    static constexpr std::array keys = {Qt::Key_Down,  Qt::Key_Up,     Qt::Key_Left,   Qt::Key_Right,    Qt::Key_End,
                                        Qt::Key_Home,  Qt::Key_Plus,   Qt::Key_Minus,  Qt::Key_F2,       Qt::Key_F3,
                                        Qt::Key_Tab,   Qt::Key_Return, Qt::Key_Escape, Qt::Key_PageDown, Qt::Key_Delete,
                                        Qt::Key_Space, Qt::Key_0,      Qt::Key_7,      Qt::Key_A};
    const Qt::KeyboardModifier modifier = below(8) == 0 ? Qt::ShiftModifier : Qt::NoModifier;
    const Qt::Key key = oneOf(keys);
    // Not keyClick, which goes on using the window after a key has closed and deleted it.
    const QPointer<QWindow> window = root.windowHandle();
    QTest::keyPress(window, key, modifier);
    if (window)
        QTest::keyRelease(window, key);
}

void RandomUser::runStatement() {
    static const QStringList statements = {"a = np.arange(24.).reshape(2, 3, 4)\nb = a[:, ::-1].T",
                                           "a = np.zeros((0, 3))",
                                           "b = a.copy()",
                                           "a[0] = np.nan",
                                           "del a",
                                           "a = np.broadcast_to(np.float32(1), (500, 600))",
                                           "t = torch.ones(3, 3, requires_grad=True)\n(t @ t).log().sum().backward()",
                                           "b = np.array([1 + 2j])",
                                           "a = torch.tensor(True)"};
    m_driver->window().console().perform(command::Run{oneOf(statements).toStdString(), script::Language::Python});
}

void RandomUser::meddleWithFile() {
    const QString original = oneOf(originals());
    const QString path = m_folder.filePath(QFileInfo(original).fileName());
    const QByteArray whole = readFile(original);
    if (below(4) == 0 && original != originals().first())
        QFile::remove(path);
    else
        writeFile(path, below(3) == 0 ? whole.left(below(whole.size())) : whole);
}

} // namespace loupe::testing
