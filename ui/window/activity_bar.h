#pragma once

#include "ui/state/library.h"

#include <QWidget>

class QLabel;
class QProgressBar;

namespace loupe {

/// Shows the opening or the scan that is under way, with a way to cancel it.
class ActivityBar : public QWidget {
    Q_OBJECT

public:
    explicit ActivityBar(Library& library);

private:
    void look();

    Library* m_library;
    QLabel* m_text;
    QProgressBar* m_progress;
    QTimer m_ticker;
};

} // namespace loupe
