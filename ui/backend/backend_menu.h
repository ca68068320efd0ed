#pragma once

#include "engine/queries/devices.h"
#include "ui/state/console_state.h"

#include <QMenu>

class QActionGroup;

namespace loupe {

/// Chooses where kernels run, with a statement. Its title says what is chosen.
class BackendMenu : public QMenu {
    Q_OBJECT

public:
    BackendMenu(Session& session, ConsoleState& console, QWidget* parent);

private:
    QAction* addChoice(const ops::BackendChoice& choice, const QString& text, const QString& toolTip);
    void findDevices();
    void showDevices(const kernel::DeviceList& list);
    void showChoice();

    Session* m_session;
    ConsoleState* m_console;
    QActionGroup* m_choices;
    QAction* m_status;
    Ticket m_finding;
    bool m_hasLooked = false;
};

} // namespace loupe
