#pragma once

#include "ui/state/focus.h"

#include <QAction>

namespace loupe {

/// The commands that go to a notable element. The menu and the panels share them.
class GoToActions : public QObject {
    Q_OBJECT

public:
    explicit GoToActions(Focus& focus);

    QList<QAction*> all() const { return {nan, infinity, minimum, maximum}; }

    QAction* nan;
    QAction* infinity;
    QAction* minimum;
    QAction* maximum;

private:
    QAction* make(Focus::Target target, const QString& text, const QString& shortText, const QKeySequence& keys);
    void enable() const;

    Focus* m_focus;
};

} // namespace loupe
