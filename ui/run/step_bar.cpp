#include "ui/run/step_bar.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QSlider>

namespace loupe {

StepBar::StepBar(std::function<bool()> isReady)
    : m_play(new QAction(icon("play"), tr("Play"), this)), m_slider(new QSlider(Qt::Horizontal)), m_step(plainLabel()),
      m_other(new QComboBox) {
    setObjectName("footer");
    m_play->setObjectName("playRun");
    m_play->setToolTip(tr("Play the steps, with the zoom and the colours held"));
    m_play->setCheckable(true);
    m_slider->setObjectName("stepSlider");
    describe(m_slider, tr("Step"), tr("Move through the checkpoints"));
    m_step->setMinimumWidth(fontMetrics().horizontalAdvance(tr("step %1").arg(8'888'888)));
    m_other->setObjectName("otherStep");
    m_other->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    describe(m_other, tr("The step to compare with"), tr("The step to compare with"));
    auto* compare = new QAction(tr("Compare with"), this);
    compare->setObjectName("compareSteps");
    compare->setToolTip(tr("Open both checkpoints in the Compare tab"));

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 5, 10, 5);
    layout->addWidget(flatButton(m_play));
    layout->addWidget(m_slider, 1);
    layout->addWidget(m_step);
    layout->addWidget(linkButton(compare));
    layout->addWidget(m_other);

    connect(m_play, &QAction::toggled, this, &StepBar::setPlaying);
    connect(m_slider, &QSlider::valueChanged, this, [this](int column) { emit moved(column); });
    connect(m_other, &QComboBox::activated, this, [this] { m_otherWasChosen = true; });
    connect(compare, &QAction::triggered, this, [this] { emit compareRequested(m_other->currentIndex()); });
    connect(&m_player, &QTimer::timeout, this, [this, isReady = std::move(isReady)] {
        if (m_slider->value() == m_slider->maximum())
            stop();
        else if (isReady())
            m_slider->setValue(m_slider->value() + 1);
    });
}

void StepBar::present(const training::Series& series) {
    const QSignalBlocker quiet(m_slider);
    const QString chosen = m_other->currentText();
    QStringList steps;
    for (const training::Series::Column& column : series.columns)
        steps << tr("step %1").arg(column.step);
    m_slider->setRange(0, static_cast<int>(steps.size()) - 1);
    m_other->clear();
    m_other->addItems(steps);
    m_other->setCurrentText(chosen);
}

void StepBar::setColumn(std::size_t column) {
    const QSignalBlocker quiet(m_slider);
    const auto place = static_cast<int>(column);
    m_slider->setValue(place);
    m_step->setText(m_other->itemText(place));
    if (!m_otherWasChosen)
        m_other->setCurrentIndex(place > 0 ? place - 1 : std::min(1, m_slider->maximum()));
}

void StepBar::stop() {
    m_play->setChecked(false);
}

void StepBar::setPlaying(bool playing) {
    m_play->setIcon(icon(playing ? "pause" : "play"));
    if (!playing)
        return m_player.stop();
    if (m_slider->value() == m_slider->maximum())
        m_slider->setValue(0);
    constexpr int wholeMs = 8000;
    m_player.start(std::clamp(wholeMs / (m_slider->maximum() + 1), 40, 500));
}

} // namespace loupe
