#include "tests/support/window_driver.h"

#include "ui/window/workbench.h"

#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QWheelEvent>

namespace loupe::testing {

bool eventually(const std::function<bool()>& condition) {
    using namespace std::chrono_literals;
    const QDeadlineTimer deadline(60s);
    QTimer waker;
    waker.start(2ms);
    while (!condition()) {
        if (deadline.hasExpired())
            return false;
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    return true;
}

WindowDriver::WindowDriver(const Preferences& preferences, const QString& preferencesPath)
    : m_window(preferences, preferencesPath) {
    theme().apply(preferences.theme);
    if (preferences.geometry.isEmpty())
        m_window.resize(1366, 768);
    m_window.show();
    if (!QTest::qWaitForWindowExposed(&m_window))
        qFatal("the window did not appear");
    m_window.activateWindow();
}

void WindowDriver::settle() {
    // An answer posts a layout or a repaint, or starts a timer of a millisecond, which may ask for more.
    QElapsedTimer resting;
    resting.start();
    int turnsSince = 0;
    const auto rested = [&] {
        if (!m_window.documents().session().idle())
            resting.start();
        turnsSince = resting.elapsed() >= 2 ? turnsSince + 1 : 0;
        return turnsSince > 4;
    };
    if (!eventually(rested))
        qFatal("the jobs did not end");
}

QString WindowDriver::notice() const {
    const QLabel& label = find<QLabel>("notice");
    return label.isVisible() ? label.text() : QString();
}

void WindowDriver::open(const QString& path) {
    m_window.documents().open(path);
    settle();
}

void WindowDriver::showTensor(const std::string& name) {
    focus().select(focus().document(), focus().document()->tensorNamed(name));
    m_window.workbench().showTab(Workbench::Tab::Tensor);
    settle();
}

void WindowDriver::press(const QWidget& widget, QPoint position, Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(m_window.windowHandle(), Qt::LeftButton, modifiers, inWindow(widget, position));
}

void WindowDriver::move(const QWidget& widget, QPoint position) {
    QTest::mouseMove(m_window.windowHandle(), inWindow(widget, position));
}

void WindowDriver::release(const QWidget& widget, QPoint position) {
    QTest::mouseRelease(m_window.windowHandle(), Qt::LeftButton, {}, inWindow(widget, position));
}

void WindowDriver::turnWheel(const QWidget& widget, QPoint position, int notches) {
    QWheelEvent event(inWindow(widget, position), widget.mapToGlobal(position), {}, {0, 120 * notches}, Qt::NoButton,
                      {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(m_window.windowHandle(), &event);
}

void WindowDriver::click(const QWidget& widget, std::optional<QPoint> position, Qt::KeyboardModifiers modifiers) {
    QTest::mouseClick(m_window.windowHandle(), Qt::LeftButton, modifiers,
                      inWindow(widget, position.value_or(widget.rect().center())));
    settle();
}

void WindowDriver::click(const QAbstractItemView& view, const QModelIndex& index) {
    click(*view.viewport(), view.visualRect(index).center());
}

void WindowDriver::doubleClick(const QWidget& widget, QPoint position) {
    QTest::mouseDClick(m_window.windowHandle(), Qt::LeftButton, {}, inWindow(widget, position));
    settle();
}

void WindowDriver::drag(const QWidget& widget, QPoint from, QPoint to) {
    press(widget, from);
    move(widget, (from + to) / 2);
    move(widget, to);
    release(widget, to);
    settle();
}

void WindowDriver::key(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(m_window.windowHandle(), key, modifiers);
    settle();
}

void WindowDriver::type(const QString& text) {
    for (const char character : text.toLatin1())
        QTest::keyClick(m_window.windowHandle(), character);
    settle();
}

void WindowDriver::trigger(const char* command) {
    auto* action = m_window.findChild<QAction*>(command);
    if (!action)
        qFatal("there is no command named %s", command);
    action->trigger();
    settle();
}

void WindowDriver::choose(const QString& comboBox, const QString& text) {
    auto& box = find<QComboBox>(comboBox);
    const int row = box.findText(text);
    if (row < 0 || !box.isVisible())
        qFatal("%s does not offer %s", qPrintable(comboBox), qPrintable(text));
    QTest::keyClick(&box, Qt::Key_Down, Qt::AltModifier);
    while (box.view()->currentIndex().row() != row)
        QTest::keyClick(box.view(), box.view()->currentIndex().row() < row ? Qt::Key_Down : Qt::Key_Up);
    QTest::keyClick(box.view(), Qt::Key_Return);
    m_window.activateWindow();
    settle();
}

void WindowDriver::answerFileDialog(const QString& path) {
    auto* name = find<QFileDialog>({}).findChild<QLineEdit*>();
    name->clear();
    QTest::keyClicks(name, path);
    QTest::keyClick(name, Qt::Key_Return);
    m_window.activateWindow();
    settle();
}

bool showsColour(const QImage& image, QPointF centre, int radius, QRgb colour) {
    const QRect area =
        QRect(centre.toPoint() - QPoint(radius, radius), centre.toPoint() + QPoint(radius, radius)) & image.rect();
    for (int y = area.top(); y <= area.bottom(); ++y)
        for (int x = area.left(); x <= area.right(); ++x)
            if (image.pixel(x, y) == colour)
                return true;
    return false;
}

} // namespace loupe::testing
