#include "ui/state/go_to_actions.h"

namespace loupe {

GoToActions::GoToActions(Focus& focus) : m_focus(&focus) {
    nan = make(Focus::Target::Nan, tr("Next &NaN"), "NaN", Qt::Key_F3);
    infinity = make(Focus::Target::Infinity, tr("Next &Infinity"), "Inf", Qt::SHIFT | Qt::Key_F3);
    minimum = make(Focus::Target::Minimum, tr("&Minimum"), "Min", Qt::SHIFT | Qt::Key_F4);
    maximum = make(Focus::Target::Maximum, tr("Ma&ximum"), "Max", Qt::Key_F4);
    for (const auto change : {&Focus::tensorChanged, &Focus::partChanged, &Focus::statisticsChanged})
        connect(&focus, change, this, &GoToActions::enable);
    enable();
}

QAction* GoToActions::make(Focus::Target target, const QString& text, const QString& shortText,
                           const QKeySequence& keys) {
    auto* action = new QAction(text, this);
    action->setObjectName("goTo" + shortText);
    action->setIconText(shortText);
    action->setShortcut(keys);
    action->setToolTip(tr("Go to: %1 (%2)").arg(QString(text).remove('&'), keys.toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, m_focus, [this, target] { m_focus->goTo(target); });
    return action;
}

void GoToActions::enable() const {
    const Statistics* found = m_focus->statistics();
    nan->setEnabled(found && found->nan > 0);
    infinity->setEnabled(found && found->inf > 0);
    minimum->setEnabled(found && found->finite > 0);
    maximum->setEnabled(found && found->finite > 0);
}

} // namespace loupe
