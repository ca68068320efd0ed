#include "ui/tensor/tensor_panel.h"

#include "ui/anatomy/profile_pane.h"
#include "ui/anatomy/token_pane.h"
#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/plots/plot_exporter.h"
#include "ui/tensor/axis_bar.h"
#include "ui/tensor/display_bar.h"
#include "ui/tensor/heatmap_view.h"
#include "ui/tensor/line_view.h"
#include "ui/tensor/number_table.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QStackedWidget>

namespace loupe {
namespace {

bool isRealMatrix(const TensorInfo* info) {
    return info && info->valueType && info->valueType->typeClass() <= TypeClass::Float && info->shape &&
           info->shape->size() == 2;
}

} // namespace

TensorPanel::TensorPanel(Focus& focus, const GoToActions& goTo, PlotExporter& exporter)
    : m_focus(&focus), m_readout(focus), m_views(new QActionGroup(this)), m_title(new ElidedLabel(Qt::ElideLeft)),
      m_stack(new QStackedWidget), m_message(faintLabel()), m_heatmap(new HeatmapView(focus)),
      m_line(new LineView(focus)), m_table(new NumberTable(focus)), m_axisBar(new AxisBar) {
    setStyled(this, "sheet");
    makeActions(exporter);
    m_displayBar = new DisplayBar(focus, goTo, {m_fit, m_export});
    m_title->setObjectName("sliceTitle");
    makeHeading(m_title, 1.15);
    m_message->setObjectName("tensorMessage");
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setWordWrap(true);
    m_message->setMargin(40);
    for (QWidget* page : std::initializer_list<QWidget*>{m_message, m_heatmap, m_line, m_table})
        m_stack->addWidget(page);

    auto* heading = new QHBoxLayout;
    heading->setSpacing(2);
    heading->addWidget(m_title, 1);
    for (QAction* view : viewActions())
        heading->addWidget(flatButton(view));
    heading->addSpacing(8);
    heading->addWidget(flatButton(m_profile, Qt::ToolButtonTextOnly));
    auto* top = new QVBoxLayout;
    top->setContentsMargins(14, 8, 10, 4);
    top->setSpacing(4);
    top->addLayout(heading);
    top->addWidget(m_displayBar);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(top);
    auto* middle = new QHBoxLayout;
    middle->addWidget(m_stack, 1);
    middle->addWidget(new TokenPane(focus));
    layout->addLayout(middle, 1);
    layout->addWidget(m_axisBar);

    connect(m_axisBar, &AxisBar::roleChosen, this, [this](int axis, AxisRole role) {
        m_arrangement.setRole(axis, role);
        present();
    });
    connect(m_axisBar, &AxisBar::moved, this, [this](int axis, std::int64_t position) {
        m_arrangement.moveAlong(axis, position);
        present();
        if (std::optional<Index> cursor = m_focus->cursor()) {
            (*cursor)[axis] = position;
            m_focus->setCursor(*cursor);
        }
    });
    connect(m_displayBar, &DisplayBar::logarithmicChosen, m_heatmap, &HeatmapView::setLogarithmic);
    connect(m_displayBar, &DisplayBar::poolingChosen, m_heatmap, &HeatmapView::setPooling);
    connect(m_heatmap, &PlanePlot::hovered, &m_readout, &Readout::hover);
    connect(m_line, &PlanePlot::hovered, &m_readout, &Readout::hover);
    connect(m_table, &NumberTable::hovered, &m_readout, &Readout::hover);
    connect(m_table, &NumberTable::refused, this, &TensorPanel::refused);
    connect(&m_readout, &Readout::changed, this, &TensorPanel::readOut);
    connect(&focus, &Focus::aboutToChange, m_heatmap, &PlanePlot::withdraw);
    connect(&focus, &Focus::aboutToChange, m_line, &PlanePlot::withdraw);
    connect(&focus, &Focus::aboutToChange, m_table, &NumberTable::withdraw);
    connect(&focus, &Focus::tensorChanged, this, &TensorPanel::showTensor);
    connect(&focus, &Focus::partChanged, this, &TensorPanel::present);
    connect(&focus, &Focus::problemChanged, this, &TensorPanel::present);
    connect(&focus, &Focus::vocabularyChanged, this, [this] {
        if (m_focus->vocabulary() && m_stack->currentWidget() == m_table) { // Its rows need wider titles.
            m_table->withdraw();
            present();
        }
    });
    for (QWidget* view : std::initializer_list<QWidget*>{m_heatmap, m_line, m_table}) {
        view->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(view, &QWidget::customContextMenuRequested, this,
                [this, view](QPoint pixel) { emit menuRequested(view->mapToGlobal(pixel)); });
    }
    connect(&focus, &Focus::revealed, this, &TensorPanel::reveal);
    present();
}

void TensorPanel::makeActions(PlotExporter& exporter) {
    const auto make = [this](const QString& name, const QString& text, const QKeySequence& keys, auto handler) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setShortcut(keys);
        action->setToolTip(QString("%1 (%2)").arg(action->toolTip(), keys.toString(QKeySequence::NativeText)));
        connect(action, &QAction::triggered, this, handler);
        return action;
    };
    const std::initializer_list<std::tuple<View, QString, QString>> views = {
        {View::Heatmap, "heatmap", tr("&Heatmap")}, {View::Grid, "grid", tr("&Grid of Heatmaps")},
        {View::Image, "image", tr("&Image")},       {View::Table, "table", tr("Table of &Numbers")},
        {View::Line, "line", tr("&Line Plot")},
    };
    for (const auto& [view, name, text] : views) {
        const QKeySequence keys(QString("Ctrl+%1").arg(static_cast<int>(view) + 1));
        QAction* action = m_views->addAction(make(name + "View", text, keys, [this, chosen = view] {
            if (const std::optional<Index>& cursor = m_focus->cursor())
                m_arrangement.moveTo(*cursor);
            m_arrangement.setView(chosen);
            present();
            if (const std::optional<Index>& cursor = m_focus->cursor(); cursor && chosen == View::Table)
                m_table->reveal(*cursor);
        }));
        action->setIcon(icon(name));
        action->setCheckable(true);
    }
    m_zoomIn = make("zoomIn", tr("Zoom In"), QKeySequence::ZoomIn, [this] { plotOnShow()->zoom(2); });
    m_zoomOut = make("zoomOut", tr("Zoom Out"), QKeySequence::ZoomOut, [this] { plotOnShow()->zoom(0.5); });
    m_fit = make("fit", tr("Show &All"), Qt::CTRL | Qt::Key_0, [this] { plotOnShow()->fit(); });
    m_fit->setIcon(icon("fit"));
    m_export = make("export", tr("&Export Plot…"), Qt::CTRL | Qt::Key_E,
                    [this, &exporter] { exporter.offer(plotOnShow(), m_title->text()); });
    m_export->setIcon(icon("export"));
    m_profile = make("profile", tr("Norms and &Singular Values"), Qt::CTRL | Qt::Key_6, [this] { present(); });
    m_profile->setIconText(tr("Norms"));
    m_profile->setCheckable(true);
}

QList<QAction*> TensorPanel::viewActions() const {
    return m_views->actions();
}

PlanePlot* TensorPanel::plotOnShow() const {
    return qobject_cast<PlanePlot*>(m_stack->currentWidget());
}

void TensorPanel::showTensor() {
    if (const TensorInfo* info = m_focus->info(); info && !m_arrangement.suits(*info))
        m_arrangement = Arrangement(*info);
    present();
}

/// Why there is nothing to show, if there is not.
QString TensorPanel::obstacle() const {
    const TensorInfo* info = m_focus->info();
    if (!info)
        return tr("Pick a tensor to see its values.");
    if (!m_focus->problem().isEmpty())
        return tr("The values cannot be shown: %1.").arg(m_focus->problem());
    if (info->elements == 0)
        return tr("This tensor has no elements: its shape is %1.").arg(wording::shape(info->shape));
    return {};
}

void TensorPanel::present() {
    const TensorInfo* info = m_focus->info();
    const View view = m_arrangement.view();
    m_message->setText(obstacle());
    const bool shown = m_message->text().isEmpty();
    m_title->setText(info ? wording::plain(info->name) + (shown ? m_arrangement.expression() : QString()) : QString());
    m_readout.setColourAxis(shown ? m_arrangement.colourAxis() : Slicing::none);
    m_displayBar->setVisible(shown);
    m_displayBar->present(view);
    m_axisBar->present(shown ? m_arrangement : Arrangement());
    showProfile(shown && m_profile->isChecked() && isRealMatrix(info));
    layout()->activate(); // A view reads as much as its size needs, so its size must be settled first.

    const auto offer = [&](auto* page, bool wanted) {
        if (!shown || !wanted)
            return page->withdraw();
        page->present(m_arrangement);
        m_stack->setCurrentWidget(page);
    };
    offer(m_heatmap, view != View::Line && view != View::Table);
    offer(m_line, view == View::Line);
    offer(m_table, view == View::Table);
    if (!shown)
        m_stack->setCurrentWidget(m_message);
    enableActions();
}

void TensorPanel::showProfile(bool shown) {
    if (shown && !m_profilePane) {
        m_profilePane = new ProfilePane(*m_focus);
        layout()->addWidget(m_profilePane);
        connect(m_profilePane, &ProfilePane::readOut, this, &TensorPanel::readOut);
    }
    if (m_profilePane)
        m_profilePane->setVisible(shown);
}

void TensorPanel::enableActions() {
    const bool shown = isVisible() && m_stack->currentWidget() != m_message;
    const QList<QAction*> views = viewActions();
    for (int number = 0; number < views.size(); ++number)
        views[number]->setEnabled(shown && m_arrangement.offers(static_cast<View>(number)));
    views[static_cast<int>(m_arrangement.view())]->setChecked(true);
    for (QAction* action : {m_zoomIn, m_zoomOut, m_fit, m_export})
        action->setEnabled(shown && plotOnShow());
    m_profile->setEnabled(shown && isRealMatrix(m_focus->info()));
}

void TensorPanel::reveal(const Index& index) {
    m_arrangement.moveTo(index);
    present();
    if (PlanePlot* plot = plotOnShow())
        plot->reveal(index);
    else if (m_stack->currentWidget() == m_table)
        m_table->reveal(index);
    m_stack->currentWidget()->setFocus();
}

void TensorPanel::showEvent(QShowEvent* /*event*/) {
    enableActions();
}

void TensorPanel::hideEvent(QHideEvent* /*event*/) {
    enableActions();
}

} // namespace loupe
