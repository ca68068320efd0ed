#include "ui/history/history_panel.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/console/highlighter.h"
#include "ui/history/timeline_plot.h"
#include "ui/plots/plot_exporter.h"

namespace loupe {

HistoryPanel::HistoryPanel(ConsoleState& console, PlotExporter& exporter)
    : m_console(&console), m_timeline(new TimelinePlot(console)), m_position(plainLabel()),
      m_code(new ElidedLabel(Qt::ElideRight)), m_undo(new QAction(icon("back"), tr("&Undo, or Step Back"), this)),
      m_redo(new QAction(icon("forward"), tr("&Redo, or Step Forward"), this)) {
    setObjectName("history");
    m_position->setObjectName("historyPosition");
    m_code->setObjectName("historyCode");
    m_code->setFont(codeFont());
    setStyled(m_code, "faint");
    const auto prepare = [&](QAction* action, const char* name, QList<QKeySequence> keys, Qt::Key key, int steps) {
        action->setObjectName(name);
        action->setShortcuts(keys << key);
        action->setToolTip(
            QString("%1 (%2)").arg(action->toolTip(), QKeySequence(key).toString(QKeySequence::NativeText)));
        connect(action, &QAction::triggered, this, [this, steps] { m_console->perform(command::Travel{steps}); });
    };
    prepare(m_undo, "undo", {Qt::CTRL | Qt::Key_Z}, Qt::Key_F7, -1);
    prepare(m_redo, "redo", {Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y}, Qt::Key_F8, 1);
    auto* save = new QAction(icon("export", &Theme::faint), tr("Export the timeline…"), this);
    connect(save, &QAction::triggered, this, [this, &exporter] { exporter.offer(m_timeline, tr("Memory by step")); });

    auto* top = new QHBoxLayout;
    top->setContentsMargins(2, 1, 2, 0);
    top->setSpacing(2);
    top->addWidget(flatButton(m_undo));
    top->addWidget(m_position);
    top->addWidget(flatButton(m_redo));
    top->addWidget(m_code, 1);
    top->addWidget(flatButton(save));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(1, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(m_timeline, 1);

    connect(m_timeline, &TimelinePlot::stepOnShowChanged, this, &HistoryPanel::present);
    connect(&console, &ConsoleState::busyChanged, this, &HistoryPanel::present);
    present();
}

void HistoryPanel::present() {
    const ConsoleState::Steps& steps = m_console->steps();
    const std::optional<std::size_t> step = m_timeline->stepOnShow();
    // While a command is under way the position is not known, and a key that is pressed quickly must not be lost.
    m_undo->setEnabled(m_console->position() > 0 || m_console->busy());
    m_redo->setEnabled(m_console->position() < steps.size() || m_console->busy());
    m_position->setText(
        tr("Step %1 of %2")
            .arg(wording::count(step ? static_cast<std::int64_t>(*step) + 1 : 0), wording::count(std::ssize(steps))));
    m_code->setText(step ? wording::plain(steps[*step]->headline()) : QString());
    m_code->setToolTip(step ? wording::toolTip(QString::fromStdString(steps[*step]->code.substr(0, 1000))) : QString());
    setHidden(std::ranges::all_of(steps, &Step::onlyOpensOrCloses));
}

} // namespace loupe
