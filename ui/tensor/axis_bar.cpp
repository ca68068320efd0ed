#include "ui/tensor/axis_bar.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QSlider>

#include <cmath>

namespace loupe {
namespace {

constexpr int controlsPerRow = 2;
constexpr int mostRowsOnShow = 4;

QString nameOf(AxisRole role, View view) {
    switch (role) {
    case AxisRole::Rows: return AxisBar::tr("Rows");
    case AxisRole::Columns: return view == View::Line ? AxisBar::tr("Line") : AxisBar::tr("Columns");
    case AxisRole::Grid: return AxisBar::tr("Grid");
    case AxisRole::Colour: return AxisBar::tr("Colour");
    case AxisRole::Slider: break;
    }
    return AxisBar::tr("Slider");
}

} // namespace

/// Of one axis. Its length may be beyond an int, so the slider is scaled and the box holds a double.
class AxisBar::Control : public QWidget {
public:
    Control(AxisBar& bar, int axis, std::int64_t length)
        : QWidget(bar.widget()), m_axis(axis), m_role(new QComboBox(this)), m_slider(new QSlider(Qt::Horizontal, this)),
          m_box(new QDoubleSpinBox(this)), m_length(faintLabel()), m_lengthText(wording::count(length)) {
        const QString name = AxisBar::tr("Axis %1").arg(axis);
        m_role->setObjectName(QString("role%1").arg(axis));
        m_role->setMinimumContentsLength(7);
        describe(m_role, name, AxisBar::tr("What this axis becomes in the view"));
        m_slider->setObjectName(QString("slider%1").arg(axis));
        m_slider->setMaximum(static_cast<int>(std::min<std::int64_t>(length - 1, 1'000'000'000)));
        m_slider->setPageStep(std::max(1, m_slider->maximum() / 10));
        m_box->setObjectName(QString("position%1").arg(axis));
        m_box->setDecimals(0);
        m_box->setMaximum(static_cast<double>(length - 1));
        m_box->setKeyboardTracking(false);
        for (QWidget* control : std::initializer_list<QWidget*>{m_slider, m_box})
            describe(control, AxisBar::tr("Position on axis %1").arg(axis), AxisBar::tr("Which slice is on show"));

        auto* layout = new QHBoxLayout(this);
        layout->setContentsMargins(0, 0, 0, 0);
        layout->addWidget(plainLabel(name));
        layout->addWidget(m_role);
        layout->addWidget(m_slider, 1);
        layout->addWidget(m_box);
        layout->addWidget(m_length);
        layout->addStretch();

        connect(m_role, &QComboBox::activated, &bar,
                [this, &bar] { emit bar.roleChosen(m_axis, static_cast<AxisRole>(m_role->currentData().toInt())); });
        connect(m_slider, &QSlider::valueChanged, &bar,
                [this, &bar](int step) { emit bar.moved(m_axis, std::llround(step * positionsPerStep())); });
        connect(m_box, &QDoubleSpinBox::valueChanged, &bar,
                [this, &bar](double position) { emit bar.moved(m_axis, std::llround(position)); });
    }

    void present(const Arrangement& arrangement) {
        const AxisRole role = arrangement.roleOf(m_axis);
        m_role->clear();
        for (const AxisRole each : arrangement.rolesFor(m_axis))
            m_role->addItem(nameOf(each, arrangement.view()), static_cast<int>(each));
        m_role->setCurrentIndex(m_role->findData(static_cast<int>(role)));

        const QSignalBlocker quietSlider(m_slider);
        const QSignalBlocker quietBox(m_box);
        const auto position = static_cast<double>(arrangement.position()[m_axis]);
        m_slider->setValue(qRound(position / positionsPerStep()));
        m_box->setValue(position);
        m_slider->setVisible(role == AxisRole::Slider);
        m_box->setVisible(role == AxisRole::Slider);
        m_length->setText((role == AxisRole::Slider ? AxisBar::tr("of %1") : AxisBar::tr("%1 long")).arg(m_lengthText));
    }

private:
    double positionsPerStep() const { return m_box->maximum() / m_slider->maximum(); }

    int m_axis;
    QComboBox* m_role;
    QSlider* m_slider;
    QDoubleSpinBox* m_box;
    QLabel* m_length;
    QString m_lengthText;
};

AxisBar::AxisBar() {
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void AxisBar::rebuild(const loupe::Shape& shape) {
    m_shape = shape;
    m_controls.clear();
    setWidget(new QWidget); // First, since a widget is styled anew whenever it gains an ancestor.
    auto* grid = new QGridLayout(widget());
    grid->setContentsMargins(14, 6, 14, 6);
    grid->setHorizontalSpacing(24);
    grid->setVerticalSpacing(4);
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (shape[axis] < 2)
            continue;
        const auto place = static_cast<int>(m_controls.size());
        grid->addWidget(m_controls.emplace_back(new Control(*this, axis, shape[axis])), place / controlsPerRow,
                        place % controlsPerRow);
        grid->setColumnStretch(place % controlsPerRow, 1);
    }
    for (Control* control : m_controls)
        control->show();
    const int rows = grid->rowCount();
    setFixedHeight(grid->sizeHint().height() * std::min(rows, mostRowsOnShow) / rows);
}

void AxisBar::present(const Arrangement& arrangement) {
    if (arrangement.shape() != m_shape)
        rebuild(arrangement.shape());
    for (Control* control : m_controls)
        control->present(arrangement);
    setVisible(m_controls.size() > 1);
}

} // namespace loupe
