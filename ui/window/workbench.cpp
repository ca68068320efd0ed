#include "ui/window/workbench.h"

#include "ui/console/console_panel.h"
#include "ui/inspector/inspector_panel.h"
#include "ui/overview/overview_panel.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/tensors/tensors_panel.h"

#include <QDockWidget>
#include <QTabWidget>

namespace loupe {

Workbench::Workbench(Library& library, Focus& focus, ConsoleState& console, const GoToActions& goTo,
                     PlotExporter& exporter)
    : m_focus(&focus), m_tabs(new QTabWidget), m_tensors(new TensorsPanel(library, focus)),
      m_tensor(new TensorPanel(focus, goTo, exporter)), m_console(new ConsolePanel(console)),
      m_tensorsDock(dock("tensorsDock", tr("Tensors"), m_tensors, Qt::LeftDockWidgetArea)),
      m_inspectorDock(
          dock("inspectorDock", tr("Inspector"), new InspectorPanel(focus, goTo, exporter), Qt::RightDockWidgetArea)),
      m_consoleDock(dock("consoleDock", tr("Console"), m_console, Qt::BottomDockWidgetArea)),
      m_wantTensors(toggleFor(m_tensorsDock)), m_wantInspector(toggleFor(m_inspectorDock)),
      m_wantConsole(toggleFor(m_consoleDock)) {
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setWindowFlags(Qt::Widget);
    setAnimated(false); // Each step of an animation would lay out and draw the panels again.
    auto* overview = new OverviewPanel(focus);
    m_tabs->setObjectName("tabs");
    m_tabs->addTab(overview, tr("Overview"));
    m_tabs->addTab(m_tensor, tr("Tensor"));
    setCentralWidget(m_tabs);
    setContextMenuPolicy(Qt::NoContextMenu);

    connect(m_tensors, &TensorsPanel::picked, this,
            [this] { showTab(m_focus->tensor() ? Tab::Tensor : Tab::Overview); });
    connect(overview, &OverviewPanel::tensorOpened, this, [this] { showTab(Tab::Tensor); });
    connect(&focus, &Focus::revealed, this, [this] { showTab(Tab::Tensor); });
    connect(m_tabs, &QTabWidget::currentChanged, this, [this] {
        Document* document = m_focus->document();
        if (tab() == Tab::Tensor && document && !m_focus->tensor() && !document->listing().tensors.empty())
            m_focus->select(document, document->listing().naturalOrder.front());
    });
    connect(&focus, &Focus::documentChanged, this, [this] {
        if (!m_focus->tensor())
            showTab(Tab::Overview);
    });
    connect(&focus, &Focus::tensorChanged, this, &Workbench::showDocks);
    setFocusProxy(m_tensors);
}

QDockWidget* Workbench::dock(const char* name, const QString& title, QWidget* panel, Qt::DockWidgetArea area) {
    auto* made = new QDockWidget(title, this);
    made->setObjectName(name);
    made->setFeatures(QDockWidget::DockWidgetMovable);
    made->setWidget(panel);
    addDockWidget(area, made);
    return made;
}

Workbench::Tab Workbench::tab() const {
    return static_cast<Tab>(m_tabs->currentIndex());
}

void Workbench::showTab(Tab tab) {
    m_tabs->setCurrentIndex(static_cast<int>(tab));
}

void Workbench::startFiltering() {
    m_wantTensors->setChecked(true);
    m_tensorsDock->raise();
    m_tensors->startFiltering();
}

void Workbench::showConsole() {
    m_wantConsole->setChecked(true);
    m_consoleDock->raise();
    // With no file to look at, the transcript is half of what there is to see.
    if (const Document* document = m_focus->document(); document && !document->isFile())
        resizeDocks({m_consoleDock}, {std::max(m_consoleDock->height(), window()->height() * 2 / 5)}, Qt::Vertical);
    m_console->setFocus();
}

QAction* Workbench::toggleFor(const QDockWidget* dock) {
    auto* toggle = new QAction(dock->windowTitle(), this);
    toggle->setObjectName(dock->objectName() + "Toggle");
    toggle->setCheckable(true);
    toggle->setChecked(true);
    connect(toggle, &QAction::toggled, this, &Workbench::showDocks);
    return toggle;
}

/// With no tensor to inspect, the Inspector leaves its room to the Overview's table.
void Workbench::showDocks() {
    m_tensorsDock->setVisible(m_wantTensors->isChecked());
    m_consoleDock->setVisible(m_wantConsole->isChecked());
    m_inspectorDock->setVisible(m_wantInspector->isChecked() && m_focus->tensor());
}

QByteArray Workbench::saveLayout() {
    m_inspectorDock->setVisible(m_wantInspector->isChecked());
    QByteArray layout = saveState();
    showDocks();
    return layout;
}

void Workbench::restoreLayout(const QByteArray& layout) {
    if (restoreState(layout)) {
        // All are read first, since each toggle shows or hides every dock.
        const std::array shown = {!m_tensorsDock->isHidden(), !m_inspectorDock->isHidden(), !m_consoleDock->isHidden()};
        for (std::size_t number = 0; QAction * toggle : dockActions())
            toggle->setChecked(shown.at(number++));
    }
    showDocks();
}

void Workbench::resetLayout() {
    addDockWidget(Qt::LeftDockWidgetArea, m_tensorsDock);
    addDockWidget(Qt::RightDockWidgetArea, m_inspectorDock);
    addDockWidget(Qt::BottomDockWidgetArea, m_consoleDock);
    for (QAction* toggle : dockActions())
        toggle->setChecked(true);
    resizeDocks({m_consoleDock}, {m_consoleDock->sizeHint().height()}, Qt::Vertical);
    for (QDockWidget* each : {m_tensorsDock, m_inspectorDock})
        resizeDocks({each}, {each->widget()->sizeHint().width()}, Qt::Horizontal);
}

} // namespace loupe
