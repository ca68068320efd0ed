#include "ui/common/fact_list.h"

#include "ui/common/widgets.h"

#include <QAction>
#include <QGridLayout>

namespace loupe {

QLabel* sectionHeading(const QString& text) {
    QLabel* heading = plainLabel(text);
    makeHeading(heading, 1);
    heading->setContentsMargins(0, 10, 0, 2);
    return heading;
}

FactList::FactList(const QString& heading, int rows) : m_grid(new QGridLayout(this)) {
    m_grid->setContentsMargins(0, 0, 0, 0);
    m_grid->setVerticalSpacing(5);
    m_grid->setColumnMinimumWidth(0, 11 * fontMetrics().averageCharWidth());
    m_grid->setColumnStretch(1, 1);
    if (!heading.isEmpty())
        m_grid->addWidget(sectionHeading(heading), 0, 0, 1, 2);
    for (int row = 0; row < rows; ++row)
        addRow();
}

void FactList::addRow() {
    const std::size_t number = m_rows.size();
    const Row& row = m_rows.emplace_back(Row{faintLabel(), plainLabel(), new QToolButton});
    row.value->setWordWrap(true);
    row.value->setTextInteractionFlags(Qt::TextSelectableByMouse);
    row.value->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row.button->setText(tr("go to"));
    row.button->setFixedHeight(fontMetrics().height());
    row.button->setCursor(Qt::PointingHandCursor);
    row.button->setFocusPolicy(Qt::TabFocus);
    setStyled(row.button, "link");
    connect(row.button, &QToolButton::clicked, this, [this, number] { m_rows[number].goTo->trigger(); });

    auto* right = new QHBoxLayout;
    right->setSpacing(2);
    right->addWidget(row.value, 1);
    right->addWidget(row.button, 0, Qt::AlignTop);
    m_grid->addWidget(row.name, static_cast<int>(number) + 1, 0, Qt::AlignTop);
    m_grid->addLayout(right, static_cast<int>(number) + 1, 1);
}

void FactList::present(const std::vector<Fact>& facts) {
    while (m_rows.size() < facts.size())
        addRow();
    for (std::size_t number = 0; number < m_rows.size(); ++number) {
        Row& row = m_rows[number];
        const Fact fact = number < facts.size() ? facts[number] : Fact();
        row.name->setText(fact.name);
        row.value->setText(fact.value);
        row.goTo = fact.goTo;
        setStyled(row.value, "fault", fact.alarming);
        if (fact.goTo) {
            row.button->setObjectName(fact.goTo->objectName());
            describe(row.button, fact.goTo->toolTip(), fact.goTo->toolTip());
        }
        row.name->setVisible(number < facts.size());
        row.value->setVisible(number < facts.size());
        row.button->setVisible(fact.goTo && fact.goTo->isEnabled());
    }
    setVisible(!facts.empty());
}

QString FactList::valueOf(const QString& name) const {
    const auto found = std::ranges::find(m_rows, name, [](const Row& row) { return row.name->text(); });
    return found != m_rows.end() ? found->value->text() : QString();
}

} // namespace loupe
