#include "ui/compare/pair_view.h"

#include "engine/queries/opening.h"
#include "engine/queries/tiles.h"
#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/inspector/histogram_plot.h"
#include "ui/plots/plot_exporter.h"
#include "ui/tensor/axis_bar.h"
#include "ui/tensor/heatmap_view.h"

#include <QComboBox>
#include <QMenu>
#include <QStackedWidget>
#include <QToolButton>

namespace loupe {

using Shown = Comparison::Shown;

PairView::PairView(DocumentList& documents, PlotExporter& exporter)
    : m_session(&documents.session()), m_title(new ElidedLabel(Qt::ElideLeft)), m_note(new ElidedLabel(Qt::ElideRight)),
      m_readout(new ElidedLabel(Qt::ElideRight)), m_message(faintLabel()), m_histogramTitle(faintLabel()),
      m_map(new QComboBox), m_stack(new QStackedWidget), m_axisBar(new AxisBar) {
    for (Pane& pane : m_panes) {
        pane.focus = new Focus(documents, Focus::Scope::Private);
        pane.plot = new HeatmapView(*pane.focus, HeatmapView::Frame::Compact);
        pane.focus->setParent(pane.plot);
    }
    for (const Pane& pane : m_panes)
        link(pane);
    m_histogram = new HistogramPlot(*errorPane().focus);
    m_message->setObjectName("pairMessage");
    m_message->setAlignment(Qt::AlignCenter);
    m_readout->setObjectName("pairReadout");
    setStyled(m_note, "faint");
    m_stack->addWidget(m_message);
    m_maps = makePanes();
    m_stack->addWidget(m_maps);
    placeHistogram();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(makeTitleBar(exporter));
    layout->addWidget(m_stack, 1);
    layout->addWidget(m_axisBar);

    const Focus* first = m_panes[Shown::A].focus;
    connect(first, &Focus::shownRangeChanged, this, [this, first] { // So that one colour means one value in both.
        if (const std::optional<ValueRange> range = first->shownRange())
            m_panes[Shown::B].focus->setManualRange(*range);
    });
    connect(m_map, &QComboBox::activated, this, &PairView::chooseMap);
    connect(m_axisBar, &AxisBar::roleChosen, this, [this](int axis, AxisRole role) {
        m_arrangement.setRole(axis, role);
        presentPanes();
    });
    connect(m_axisBar, &AxisBar::moved, this, [this](int axis, std::int64_t position) {
        m_arrangement.moveAlong(axis, position);
        presentPanes();
    });
    say({});
}

PairView::~PairView() {
    forget();
    delete m_histogram; // Before the focus that it follows.
}

QWidget* PairView::makeTitleBar(PlotExporter& exporter) {
    makeHeading(m_title, 1.1);
    m_goToWorst = new QAction(tr("Go to the worst"), this);
    m_goToWorst->setObjectName("goToWorst");
    m_goToWorst->setToolTip(tr("Zoom in on the element, or the block, with the largest error"));
    connect(m_goToWorst, &QAction::triggered, this, &PairView::goToWorst);
    auto* fit = new QAction(icon("fit"), tr("Show all"), this);
    connect(fit, &QAction::triggered, errorPane().plot, &PlanePlot::fit);

    auto* plots = new QMenu(tr("Export a plot"), this);
    plots->setIcon(icon("export"));
    const std::initializer_list<std::pair<QString, Plot*>> exported = {{"A", m_panes[Shown::A].plot},
                                                                       {"B", m_panes[Shown::B].plot},
                                                                       {tr("Error"), errorPane().plot},
                                                                       {tr("Histogram"), m_histogram}};
    for (const auto& each : exported)
        plots->addAction(each.first + "…", this,
                         [this, &exporter, each] { exporter.offer(each.second, m_title->text() + ": " + each.first); });
    QToolButton* exportButton = flatButton(plots->menuAction());
    exportButton->setPopupMode(QToolButton::InstantPopup);

    m_buttons = new QWidget;
    auto* buttons = new QHBoxLayout(m_buttons);
    buttons->setContentsMargins(0, 0, 0, 0);
    buttons->addWidget(linkButton(m_goToWorst));
    buttons->addWidget(flatButton(fit));
    buttons->addWidget(exportButton);

    auto* heading = new QFrame;
    heading->setObjectName("footer"); // For the line above it.
    auto* row = new QHBoxLayout(heading);
    row->setContentsMargins(14, 4, 10, 0);
    row->setSpacing(14);
    row->addWidget(m_title, 1);
    row->addWidget(m_note, 1);
    row->addWidget(m_buttons);
    return heading;
}

QWidget* PairView::makePanes() {
    m_map->setObjectName("errorMap");
    m_map->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    describe(m_map, tr("What the third map shows"), tr("A quantized tensor also has figures for each of its blocks"));
    m_histogramTitle->setText(tr("Histogram"));
    m_histogram->setMinimumSize(120, 80);
    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setContentsMargins(4, 0, 8, 4);
    grid->setSpacing(0);
    const std::array<QWidget*, 4> titles = {plainLabel("A"), plainLabel("B"), m_map, m_histogramTitle};
    for (int column = 0; column < 4; ++column)
        grid->addWidget(titles.at(column), 0, column, Qt::AlignHCenter);
    for (int column = 0; const Pane& pane : m_panes) {
        grid->addWidget(pane.plot, 1, column);
        grid->setColumnStretch(column++, 5);
    }
    m_readout->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_readout->setContentsMargins(10, 2, 0, 0);
    grid->addWidget(m_readout, 3, 0, 1, 4);
    grid->setRowStretch(1, 1);
    return page;
}

/// Under the maps, if beside them it would leave them too small.
void PairView::placeHistogram() {
    const bool isBeside = width() > 2.4 * height();
    auto* grid = static_cast<QGridLayout*>(m_maps->layout());
    if (grid->itemAtPosition(isBeside ? 1 : 2, isBeside ? 3 : 0))
        return;
    grid->removeWidget(m_histogram);
    grid->addWidget(m_histogram, isBeside ? 1 : 2, isBeside ? 3 : 0, 1, isBeside ? 1 : 3);
    grid->setColumnStretch(3, isBeside ? 3 : 0);
    m_histogram->setMaximumSize(isBeside ? QSize(260, QWIDGETSIZE_MAX) : QSize(QWIDGETSIZE_MAX, 90));
    m_histogramTitle->setVisible(isBeside);
}

void PairView::resizeEvent(QResizeEvent* /*event*/) {
    placeHistogram();
}

void PairView::link(const Pane& pane) {
    connect(pane.focus, &Focus::aboutToChange, pane.plot, &PlanePlot::withdraw);
    connect(pane.focus, &Focus::revealed, this, &PairView::reveal);
    connect(pane.focus, &Focus::problemChanged, this, [this, pane] { m_readout->setText(pane.focus->problem()); });
    connect(pane.plot, &PlanePlot::hovered, this,
            [this, pane](const std::optional<Index>& index) { readOut(index ? index : pane.focus->cursor()); });
    connect(pane.focus, &Focus::cursorChanged, this, [this, pane] {
        const std::optional<Index> cursor = pane.focus->cursor();
        for (const Pane& other : m_panes)
            if (cursor && other.focus->cursor() != cursor)
                other.focus->setCursor(*cursor);
        readOut(cursor);
    });
    for (const Pane& other : m_panes)
        if (other.plot != pane.plot)
            connect(pane.plot, &PlanePlot::moved, other.plot, &PlanePlot::lookAs);
}

void PairView::forget() {
    m_opening = {};
    m_reading = {};
    for (const Pane& pane : m_panes)
        pane.focus->select(nullptr);
    if (const CollectionId id = std::exchange(m_id, 0); id != 0 && !m_document)
        m_session->close(id);
    m_document.reset();
    m_readout->clear();
}

void PairView::say(const QString& message) {
    forget();
    m_title->clear();
    m_note->clear();
    m_buttons->hide();
    m_message->setText(message);
    m_stack->setCurrentWidget(m_message);
    m_axisBar->present({});
}

void PairView::present(std::shared_ptr<const Comparison> comparison, std::size_t pair, const QString& name,
                       const QString& note) {
    const Comparison::Outcome& outcome = *comparison->outcome(pair);
    const Pairing& numbers = comparison->pairs()[pair];
    forget();
    if (outcome.difference) {
        m_worst = outcome.difference->worst;
        m_id = m_session->newCollectionId();
        m_opening = m_session->ask(OpenPairQuery{m_id, std::move(comparison), pair},
                                   {[this](std::shared_ptr<const Listing> listing) { showPair(std::move(listing)); },
                                    [this](const Error& error) { say(wording::plain(error.what())); }});
    } else if (numbers.a && numbers.b) {
        say(outcome.unsupported.empty() ? tr("Their shapes differ, and no transposition lines their values up.")
                                        : tr("The values of one of them cannot be read."));
    } else {
        say(tr("%1 has no tensor of this name.\nIf it has one under another name, a rule can pair them.")
                .arg(numbers.a ? "B" : "A"));
    }
    m_title->setText(name);
    m_note->setText(note);
    m_note->setToolTip(wording::toolTip(note));
}

void PairView::showPair(std::shared_ptr<const Listing> listing) {
    const std::vector<TensorInfo>& tensors = listing->tensors;
    if (tensors.size() <= Shown::Error || tensors.front().elements == 0) {
        m_buttons->hide();
        m_message->setText(tensors.front().elements == 0 ? tr("They have no elements.")
                           : m_worst
                               ? tr("Text has no map. The first difference is at %1.").arg(wording::index(*m_worst))
                               : tr("Text has no map. All the strings are equal."));
        m_axisBar->present({});
        return m_stack->setCurrentWidget(m_message);
    }
    if (!m_arrangement.suits(tensors.front())) {
        m_arrangement = Arrangement(tensors.front());
        if (m_arrangement.view() != View::Grid)
            m_arrangement.setView(View::Heatmap);
    }
    const int chosen = m_map->currentIndex();
    m_map->clear();
    m_map->addItem("B − A");
    if (tensors.size() > Shown::ZeroedPerBlock)
        m_map->addItems({tr("Relative error of each block"), tr("Share of each block zeroed")});
    m_map->setCurrentIndex(std::clamp(chosen, 0, m_map->count() - 1));

    m_document = std::make_unique<Document>(*m_session, m_id, std::move(listing), nullptr);
    m_document->stopScan(); // Each pane measures just what it shows.
    m_panes[Shown::A].focus->select(m_document.get(), Shown::A);
    m_panes[Shown::B].focus->select(m_document.get(), Shown::B);
    m_goToWorst->setEnabled(m_worst.has_value());
    m_buttons->show();
    m_stack->setCurrentWidget(m_maps);
    readOut(std::nullopt);
    chooseMap();
}

bool PairView::mapsBlocks() const {
    return Shown::Error + m_map->currentIndex() >= Shown::ErrorPerBlock;
}

void PairView::chooseMap() {
    errorPane().focus->select(m_document.get(), Shown::Error + m_map->currentIndex());
    errorPane().focus->setContrast(mapsBlocks() ? Contrast::MinMax : Contrast::Auto);
    presentPanes();
    errorPane().plot->lookAs(m_panes.front().plot->planeViewport());
    if (const std::optional<Index> cursor = m_panes.front().focus->cursor())
        errorPane().focus->setCursor(*cursor);
}

void PairView::presentPanes() {
    const auto longAxes = std::ranges::count_if(m_arrangement.shape(), [](std::int64_t length) { return length > 1; });
    m_axisBar->present(longAxes > 2 ? m_arrangement : Arrangement());
    layout()->activate();
    for (const Pane& pane : m_panes)
        pane.plot->present(m_arrangement);
}

void PairView::goToWorst() {
    if (mapsBlocks())
        errorPane().focus->goTo(Focus::Target::Maximum);
    else if (m_worst)
        errorPane().focus->reveal(*m_worst);
}

void PairView::reveal(const Index& index) {
    m_arrangement.moveTo(index);
    presentPanes();
    errorPane().plot->reveal(index);
    if (mapsBlocks()) // Far enough out to see the block among its neighbours.
        errorPane().plot->zoom(1.0 / 16);
    errorPane().plot->setFocus();
}

void PairView::readOut(const std::optional<Index>& index) {
    m_reading = {};
    setStyled(m_readout, "faint", !index);
    if (!index || !m_document)
        return m_readout->setText(tr("Point at an element for its values. The wheel zooms all three maps."));
    for (std::size_t number = 0; number < m_panes.size(); ++number) {
        const auto done = [this, number, place = wording::index(*index)](const std::vector<Element>& values) {
            m_values.at(number) = wording::exact(values.front());
            if (std::ranges::none_of(m_reading, &Ticket::pending))
                m_readout->setText(QString("%1    A: %2    B: %3    %4: %5")
                                       .arg(place, m_values[0], m_values[1], m_map->currentText(), m_values[2]));
        };
        Focus& focus = *m_panes.at(number).focus;
        m_reading.at(number) =
            m_session->ask(ElementsQuery{focus.tensorId(), {*index, Slicing::none, Slicing::none}, {0, 1}, {0, 1}},
                           {done, focus.problemHandler()});
    }
}

} // namespace loupe
