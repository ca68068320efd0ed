#pragma once

#include "ui/window/main_window.h"

#include <QAbstractItemView>
#include <QTest>

class QComboBox;

namespace loupe::testing {

/// Runs the event loop until the condition holds. False if it has not within a time that only a hang exceeds.
bool eventually(const std::function<bool()>& condition);

/// The real window, worked with the mouse and the keyboard as the window system would deliver them.
class WindowDriver {
public:
    explicit WindowDriver(const Preferences& preferences = {}, const QString& preferencesPath = {});

    MainWindow& window() { return m_window; }
    Focus& focus() { return m_window.focus(); }

    /// Opens a file and waits until all that follows from it is done.
    void open(const QString& path);
    void showTensor(const std::string& name);
    void settle();

    /// What the banner says, if it is on show.
    QString notice() const;

    /// The widget with that object name, one on show if there is one.
    template <typename Widget = QWidget>
    Widget& find(const QString& name) const {
        const QList<Widget*> all = m_window.findChildren<Widget*>(name);
        if (all.isEmpty())
            qFatal("there is no widget named %s", qPrintable(name));
        const auto shown = std::ranges::find_if(all, [](const Widget* each) { return each->isVisible(); });
        return shown != all.end() ? **shown : *all.first();
    }

    // Positions are in the widget. These wait for nothing.
    void press(const QWidget& widget, QPoint position, Qt::KeyboardModifiers modifiers = {});
    void move(const QWidget& widget, QPoint position);
    void release(const QWidget& widget, QPoint position);
    void turnWheel(const QWidget& widget, QPoint position, int notches);

    // These wait until all that follows is done.
    void click(const QWidget& widget, std::optional<QPoint> position = std::nullopt,
               Qt::KeyboardModifiers modifiers = {});
    void click(const QAbstractItemView& view, const QModelIndex& index);
    void doubleClick(const QWidget& widget, QPoint position);
    void drag(const QWidget& widget, QPoint from, QPoint to);
    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void type(const QString& text);
    void trigger(const char* command);

    /// With the arrow keys.
    void choose(const QString& comboBox, const QString& text);

    /// Types the path into the file dialog that is open, and accepts it.
    void answerFileDialog(const QString& path);

private:
    QPoint inWindow(const QWidget& widget, QPoint position) const { return widget.mapTo(&m_window, position); }

    MainWindow m_window;
};

/// Whether a pixel within `radius` of `centre` has just that colour.
bool showsColour(const QImage& image, QPointF centre, int radius, QRgb colour);

} // namespace loupe::testing
