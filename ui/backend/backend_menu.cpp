#include "ui/backend/backend_menu.h"

#include "ui/backend/comparison_dialog.h"
#include "ui/common/wording.h"

#include <QActionGroup>
#include <QScreen>

namespace loupe {

using Kind = ops::BackendChoice::Kind;

BackendMenu::BackendMenu(Session& session, ConsoleState& console, QWidget* parent)
    : QMenu(parent), m_session(&session), m_console(&console), m_choices(new QActionGroup(this)),
      m_status(addAction(tr("Looking for Vulkan devices…"))) {
    setObjectName("backendMenu");
    setToolTipsVisible(true);
    m_status->setEnabled(false);
    addChoice({Kind::Auto}, tr("&Automatic"),
              tr("The CPU, and a GPU for products and convolutions that are large enough to pay"));
    addChoice({Kind::Cpu}, tr("&CPU"), tr("Never use a GPU"));
    addSeparator();
    QAction* compare = addAction(tr("Com&pare Back Ends…"));
    compare->setObjectName("compareBackends");
    compare->setToolTip(
        tr("Run the statements so far on the CPU and through Vulkan, and show each op's error and time"));
    connect(compare, &QAction::triggered, this, [this] { (new ComparisonDialog(*m_console, parentWidget()))->open(); });
    connect(this, &QMenu::aboutToShow, this, &BackendMenu::findDevices);
    connect(&console, &ConsoleState::backendChanged, this, &BackendMenu::showChoice);
    showChoice();
}

QAction* BackendMenu::addChoice(const ops::BackendChoice& choice, const QString& text, const QString& toolTip) {
    QAction* action = m_choices->addAction(text);
    action->setObjectName(QString::fromStdString(choice.name()));
    action->setToolTip(wording::toolTip(toolTip));
    action->setCheckable(true);
    insertAction(m_status, action);
    connect(action, &QAction::triggered, this, [this, choice] {
        m_console->useBackend(choice, this, [this](const ConsoleState::Outcome&) { showChoice(); });
    });
    return action;
}

/// Not before the menu is opened, since loading the drivers takes time and memory.
void BackendMenu::findDevices() {
    if (!std::exchange(m_hasLooked, true))
        m_finding = m_session->ask(DevicesQuery{}, {[this](const kernel::DeviceList& list) { showDevices(list); },
                                                    [this](const Error& error) { showDevices({{}, error.what()}); }});
}

void BackendMenu::showDevices(const kernel::DeviceList& list) {
    for (const kernel::DeviceInfo& device : list.devices) {
        const bool isSoftware = device.kind == kernel::DeviceInfo::Kind::Software;
        const QString name = wording::plain(device.name).replace('&', "&&");
        addChoice({Kind::Vulkan, device.index},
                  isSoftware ? tr("Vulkan: %1, in software").arg(name) : tr("Vulkan: %1").arg(name),
                  device.unusable.empty()
                      ? tr("%1; %2 of memory").arg(wording::plain(device.driver), wording::bytes(device.memory))
                      : tr("It cannot be used: %1").arg(wording::plain(device.unusable)))
            ->setEnabled(device.unusable.empty());
    }
    m_status->setText(tr("No Vulkan: %1").arg(wording::plain(list.problem)));
    m_status->setVisible(list.devices.empty());
    if (isVisible()) // It has grown, perhaps beyond the screen.
        move(std::min(x(), screen()->availableGeometry().right() - sizeHint().width()), y());
    showChoice();
}

void BackendMenu::showChoice() {
    const ops::BackendChoice& choice = m_console->backend();
    setTitle(choice.kind == Kind::Auto  ? tr("&Back end: Automatic")
             : choice.kind == Kind::Cpu ? tr("&Back end: CPU")
                                        : tr("&Back end: Vulkan"));
    for (QAction* action : m_choices->actions())
        action->setChecked(action->objectName().toStdString() == choice.name());
}

} // namespace loupe
