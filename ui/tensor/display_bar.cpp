#include "ui/tensor/display_bar.h"

#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QComboBox>

namespace loupe {
namespace {

/// Each choice is a name and a tool tip, in the order of its enumeration.
QComboBox* chooser(const char* objectName, const QString& name, const QString& toolTip,
                   std::initializer_list<std::pair<QString, QString>> choices) {
    auto* box = new QComboBox;
    box->setObjectName(objectName);
    describe(box, name, toolTip);
    for (const auto& [text, explanation] : choices) {
        box->addItem(text);
        box->setItemData(box->count() - 1, explanation, Qt::ToolTipRole);
    }
    return box;
}

} // namespace

DisplayBar::DisplayBar(Focus& focus, const GoToActions& goTo, const QList<QAction*>& trailing) : m_focus(&focus) {
    m_part = chooser("part", tr("Complex part"), tr("Which real number stands for each complex one"),
                     {{tr("Magnitude"), {}}, {tr("Phase"), tr("In radians")}, {tr("Real"), {}}, {tr("Imaginary"), {}}});
    m_contrast = chooser("contrast", tr("Contrast"), tr("The values that the colours span"),
                         {{tr("Auto range"), tr("Those of this slice, less a few that lie far beyond the rest")},
                          {tr("Min to max"), tr("Those of the whole tensor")},
                          {tr("1 % to 99 %"), tr("Percentiles of the whole tensor")},
                          {tr("Mean ± 3σ"), tr("Of the whole tensor")},
                          {tr("Dragged"), tr("As set by the handles on the Inspector's histogram")}});
    m_pooling = chooser("pooling", tr("Pooling"), tr("Which value stands for all those that share a pixel"),
                        {{tr("Extremes"), tr("The most striking one, so that no spike is lost")},
                         {tr("Means"), tr("Their mean, which brings out faint, broad patterns")}});
    auto* logarithmic = new QAction(tr("Log"), this);
    logarithmic->setObjectName("logarithmic");
    logarithmic->setCheckable(true);
    logarithmic->setToolTip(tr("A symmetric logarithmic scale, which brings out small values"));
    m_logarithmic = flatButton(logarithmic, Qt::ToolButtonTextOnly);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    for (QWidget* control : std::initializer_list<QWidget*>{m_part, m_contrast, m_pooling, m_logarithmic})
        layout->addWidget(control);
    layout->addStretch();
    layout->addWidget(faintLabel(tr("Go to")));
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(0);
    for (QAction* action : goTo.all())
        buttons->addWidget(flatButton(action, Qt::ToolButtonTextOnly));
    buttons->addSpacing(12);
    for (QAction* action : trailing)
        buttons->addWidget(flatButton(action));
    layout->addLayout(buttons);

    connect(m_part, &QComboBox::activated, this,
            [this](int part) { m_focus->setPart(static_cast<ComplexPart>(part)); });
    connect(m_contrast, &QComboBox::activated, this,
            [this](int choice) { m_focus->setContrast(static_cast<Contrast>(choice)); });
    connect(m_pooling, &QComboBox::activated, this,
            [this](int choice) { emit poolingChosen(static_cast<Pooling>(choice)); });
    connect(logarithmic, &QAction::toggled, this, &DisplayBar::logarithmicChosen);
    connect(&focus, &Focus::contrastChanged, this, &DisplayBar::followFocus);
}

void DisplayBar::followFocus() {
    m_part->setCurrentIndex(static_cast<int>(m_focus->part()));
    m_contrast->setCurrentIndex(static_cast<int>(m_focus->contrast()));
}

void DisplayBar::present(View view) {
    const std::optional<DType> type = m_focus->info() ? m_focus->info()->valueType : std::nullopt;
    const bool coloured = view != View::Table && view != View::Line;
    m_part->setVisible(type && type->typeClass() == TypeClass::Complex && view != View::Table);
    m_contrast->setVisible(coloured);
    m_logarithmic->setVisible(coloured);
    m_pooling->setVisible(coloured && view != View::Image);
    followFocus();
}

} // namespace loupe
