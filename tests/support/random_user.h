#pragma once

#include "tests/support/window_driver.h"

#include <QDir>

#include <random>

namespace loupe::testing {

/// Does anything that a user can, seldom waiting, so that answers arrive for files, tensors and views that are gone.
class RandomUser {
public:
    /// It copies its files into `folder`, where it also damages them and saves others.
    RandomUser(WindowDriver& driver, const QString& folder, unsigned seed);

    void act();

    /// Closes every dialog and menu that is open.
    void backOut();

private:
    int below(qsizetype limit) { return static_cast<int>(m_random() % limit); }

    template <typename List>
    auto oneOf(const List& list) {
        return list[below(std::ssize(list))];
    }

    void useDialog(QWidget& dialog);
    void useControl(QWidget& root);
    void useCommand();
    void pressKey(QWidget& root);
    void runStatement();
    void meddleWithFile();

    WindowDriver* m_driver;
    QDir m_folder;
    std::mt19937 m_random;
    QTimer m_menuCloser; ///< The menu of a button runs an event loop of its own, which act() would not return from.
};

} // namespace loupe::testing
