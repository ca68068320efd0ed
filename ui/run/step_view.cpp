#include "ui/run/step_view.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/tensor/axis_bar.h"
#include "ui/tensor/heatmap_view.h"

#include <QStackedWidget>

namespace loupe {

StepView::StepView(DocumentList& documents)
    : m_session(&documents.session()), m_focus(new Focus(documents, Focus::Scope::Private)), m_readout(*m_focus),
      m_plot(new HeatmapView(*m_focus, HeatmapView::Frame::Compact)), m_message(faintLabel()),
      m_still(new QLabel(m_plot)), m_stack(new QStackedWidget), m_axisBar(new AxisBar) {
    m_focus->setParent(m_plot);
    m_message->setObjectName("stepMessage");
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setWordWrap(true);
    m_still->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_still->hide();
    m_stack->addWidget(m_message);
    m_stack->addWidget(m_plot);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(m_stack, 1);
    layout->addWidget(m_axisBar);

    connect(m_focus, &Focus::aboutToChange, m_plot, &PlanePlot::withdraw);
    connect(m_focus, &Focus::problemChanged, this, [this] { say(m_focus->problem()); }, Qt::QueuedConnection);
    connect(m_focus, &Focus::shownRangeChanged, this, [this] {
        if (const auto range = m_focus->shownRange(); !m_heldRange && range && range->high > range->low)
            m_heldRange = range;
    });
    connect(m_plot, &PlanePlot::moved, this, [this](const Viewport& view) { m_heldView = view; });
    connect(m_plot, &QCustomPlot::afterReplot, this, [this] {
        if (m_document && m_plot->isSharp())
            m_still->hide();
    });
    connect(m_plot, &PlanePlot::hovered, &m_readout, &Readout::hover);
    connect(&m_readout, &Readout::changed, this, &StepView::readOut);
    const auto rearrange = [this] {
        m_axisBar->present(m_arrangement);
        if (m_document)
            m_plot->present(m_arrangement);
    };
    connect(m_axisBar, &AxisBar::roleChosen, this, [this, rearrange](int axis, AxisRole role) {
        m_arrangement.setRole(axis, role);
        m_heldView.reset();
        rearrange();
    });
    connect(m_axisBar, &AxisBar::moved, this, [this, rearrange](int axis, std::int64_t position) {
        m_arrangement.moveAlong(axis, position);
        rearrange();
    });
    say({});
}

StepView::~StepView() {
    forget();
}

void StepView::forget() {
    m_opening = {};
    m_focus->select(nullptr);
    if (const CollectionId id = std::exchange(m_id, 0); id != 0 && !m_document)
        m_session->close(id);
    m_document.reset();
}

void StepView::say(const QString& message) {
    forget();
    m_tensor.path.clear();
    m_still->hide();
    m_message->setText(message);
    m_stack->setCurrentWidget(m_message);
    m_axisBar->present({});
}

void StepView::present(const SavedTensor& tensor) {
    if (tensor == m_tensor)
        return;
    if (std::exchange(m_tensor, tensor).name != tensor.name) {
        m_heldRange.reset();
        m_heldView.reset();
        m_still->hide();
    } else if (m_plot->isVisible() && m_still->isHidden()) {
        m_still->setPixmap(m_plot->grab());
        m_still->setGeometry(m_plot->rect());
        m_still->show();
    }
    forget();
    m_id = m_session->newCollectionId();
    m_opening = m_session->ask(OpenStepQuery{m_id, tensor},
                               {[this](std::shared_ptr<const Listing> listing) { showOpened(std::move(listing)); },
                                [this](const Error& error) { say(wording::plain(error.what())); }});
}

void StepView::showOpened(std::shared_ptr<const Listing> listing) {
    const TensorInfo& info = listing->tensors.front();
    if (!info.hasNumbers() || info.elements == 0)
        return say(info.hasNumbers() ? tr("It has no elements.")
                                     : tr("The values cannot be shown: %1.").arg(wording::plain(info.unsupported)));
    if (!m_arrangement.suits(info)) {
        m_arrangement = Arrangement(info);
        if (m_arrangement.view() != View::Grid)
            m_arrangement.setView(View::Heatmap);
        m_heldView.reset();
    }
    m_document = std::make_unique<Document>(*m_session, m_id, std::move(listing), nullptr);
    m_document->stopScan();
    m_focus->select(m_document.get(), 0);
    if (m_heldRange)
        m_focus->setManualRange(*m_heldRange);
    const auto longAxes = std::ranges::count_if(m_arrangement.shape(), [](std::int64_t length) { return length > 1; });
    m_axisBar->present(longAxes > 2 ? m_arrangement : Arrangement());
    m_stack->setCurrentWidget(m_plot);
    layout()->activate();
    m_plot->present(m_arrangement);
    if (m_heldView)
        m_plot->lookAs(*m_heldView);
}

void StepView::fitColours() {
    m_heldRange.reset();
    m_focus->setShownRange(std::nullopt);
    m_focus->setContrast(Contrast::Auto);
}

bool StepView::isSettled() const {
    return !m_opening.pending() && (!m_document || m_plot->isSharp());
}

} // namespace loupe
