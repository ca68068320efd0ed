#include "ui/map/model_map.h"

#include "engine/session/session.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>

namespace loupe {
namespace {

using State = GridView::Cell::State;

bool isWorse(const GridView::Cell& a, const GridView::Cell& b) {
    return std::pair(a.state, a.value) > std::pair(b.state, b.value);
}

} // namespace

ModelMap::ModelMap(Session& session, QWidget* control)
    : m_session(&session), m_view(new GridView), m_readout(faintLabel()) {
    auto* back = new QAction(tr("‹ All modules"), this);
    back->setObjectName("allModules");
    connect(back, &QAction::triggered, this, [this] {
        m_folding.unfolded.clear();
        arrange();
    });
    m_back = linkButton(back);
    m_back->hide();
    m_readout->setObjectName("mapReadout");
    m_readout->setWordWrap(true);
    m_readout->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_readout->setFixedHeight((control ? 2 : 4) * fontMetrics().lineSpacing());
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(m_view);
    scroller->viewport()->setAutoFillBackground(false);
    m_view->setAutoFillBackground(false);

    auto* top = new QHBoxLayout;
    top->setContentsMargins(10, 6, 8, 0);
    top->setSpacing(12);
    if (control)
        top->addWidget(control);
    top->addWidget(m_readout, 1);
    top->addWidget(m_back);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    layout->addLayout(top);
    layout->addWidget(scroller, 1);

    connect(m_view, &GridView::hovered, this, &ModelMap::readOut);
    connect(m_view, &GridView::activated, this, &ModelMap::activate);
    connect(m_view, &GridView::stackClicked, this, [this](const std::string& stack) {
        if (m_folding.stacks.erase(stack) == 0)
            m_folding.stacks.insert(stack);
        arrange();
    });
}

void ModelMap::present(Subject subject) {
    m_session->discard(std::make_shared<std::pair<Subject, Arranged>>(std::exchange(m_subject, std::move(subject)),
                                                                      std::exchange(m_arranged, {})));
    m_folding = {};
    m_marked.reset();
    m_hovered.reset();
    m_arranging = {};
    refresh();
    if (m_subject.names)
        arrange();
    else
        emit arranged();
}

void ModelMap::arrange() {
    const auto work = [names = m_subject.names, folding = m_folding](const Job&) {
        Arranged made{.names = names()};
        made.grid = ModelGrid::of(made.names, folding);
        return made;
    };
    const auto done = [this](Arranged made) {
        m_arranged = std::move(made);
        m_back->setVisible(isUnfolded());
        m_hovered.reset();
        refresh();
        emit arranged();
    };
    m_arranging = m_session->compute<Arranged>(Priority::Detail, work, {done, [](const Error&) {}});
}

void ModelMap::setUnit(const QString& unit) {
    m_contents.unit = unit;
}

void ModelMap::setRelative(bool relative) {
    m_isRelative = relative;
}

void ModelMap::showEvent(QShowEvent* /*event*/) {
    refresh();
}

std::vector<ModelMap::Cell> ModelMap::figures() const {
    const auto& places = m_arranged.grid.places;
    std::vector<Cell> all(places.size());
    std::vector<std::vector<double>> byModule(isUnfolded() ? 1 : m_arranged.grid.columns.size());
    for (std::uint32_t tensor = 0; const auto& place : places) {
        if (place)
            all[tensor] = m_subject.figureOf(tensor);
        if (place && m_isRelative && all[tensor].value > 0)
            byModule[place->column % byModule.size()].push_back(all[tensor].value);
        ++tensor;
    }
    for (std::vector<double>& values : byModule)
        std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    for (std::uint32_t tensor = 0; const auto& place : places) {
        if (double& value = all[tensor++].value; place && m_isRelative && value > 0) {
            const std::vector<double>& values = byModule[place->column % byModule.size()];
            value /= values[values.size() / 2];
        }
    }
    return all;
}

void ModelMap::refresh() {
    const ModelGrid& grid = m_arranged.grid;
    if (!isVisible() && !grid.rows.empty())
        return;
    m_contents = {grid.rows, {}, {}, m_subject.totalOf && !grid.rows.empty(), m_contents.unit};
    for (const std::string& column : grid.columns)
        m_contents.columns << wording::plain(column);
    if (m_contents.hasTotals) {
        m_contents.rows.emplace_back();
        m_contents.columns << tr("whole layer");
    }
    m_contents.cells.resize(m_contents.rows.size() * m_contents.columns.size());
    m_worst.assign(m_contents.cells.size(), 0);

    const QPoint last(static_cast<int>(grid.columns.size()), static_cast<int>(grid.rows.size()));
    const std::vector<Cell> all = figures();
    std::map<std::size_t, std::vector<std::uint32_t>> totals;
    const auto enter = [&](QPoint cell, std::uint32_t tensor) {
        if (const std::size_t number = numberOf(cell); isWorse(all[tensor], m_contents.cells[number])) {
            m_contents.cells[number] = all[tensor];
            m_worst[number] = tensor;
        }
    };
    for (std::uint32_t tensor = 0; tensor < all.size(); ++tensor) {
        const std::optional<ModelGrid::Place>& place = grid.places[tensor];
        if (!place || all[tensor].state == State::Absent)
            continue;
        const QPoint cell(static_cast<int>(place->column), static_cast<int>(place->row));
        enter(cell, tensor);
        for (const QPoint total : {QPoint(last.x(), cell.y()), QPoint(cell.x(), last.y()), last}) {
            if (m_contents.hasTotals) {
                enter(total, tensor);
                totals[numberOf(total)].push_back(tensor);
            }
        }
    }
    for (const auto& [number, tensors] : totals)
        m_contents.cells[number] = m_subject.totalOf(tensors);

    QStringList caption;
    if (isUnfolded())
        caption << wording::plain(m_folding.unfolded);
    const auto worstOf = [&](QPoint step, QPoint from, int count) {
        int worst = 0;
        for (int place = 1; place < count; ++place)
            if (isWorse(m_contents.cells[numberOf(from + place * step)],
                        m_contents.cells[numberOf(from + worst * step)]))
                worst = place;
        return std::pair(worst, m_contents.cells[numberOf(from + worst * step)]);
    };
    if (m_contents.hasTotals && isWorse(m_contents.cells.back(), {State::Known, 0})) {
        const auto [row, ofLayer] = worstOf({0, 1}, {last.x(), 0}, last.y());
        const auto [column, ofModule] = worstOf({1, 0}, {0, last.y()}, last.x());
        caption << tr("Worst layer: %1, %2").arg(wording::plain(grid.rows[row].name()), textOf(ofLayer))
                << tr("Worst module: %1, %2").arg(m_contents.columns[column], textOf(ofModule));
    }
    if (const auto outside = std::ranges::count_if(grid.places, std::logical_not()); outside > 0 && !isUnfolded())
        caption << wording::plural(outside, tr("1 tensor is in no layer."), tr("%1 tensors are in no layer."));
    m_caption = caption.join('\n');
    m_view->present(m_contents);
    mark(m_marked);
    readOut(m_hovered);
}

void ModelMap::mark(std::optional<std::size_t> tensor) {
    m_marked = tensor;
    const auto& places = m_arranged.grid.places;
    const auto place = tensor && *tensor < places.size() && isVisible() ? places[*tensor] : std::nullopt;
    m_view->setCursorCell(place ? std::optional(QPoint(static_cast<int>(place->column), static_cast<int>(place->row)))
                                : std::nullopt);
}

QString ModelMap::textOf(const Cell& cell) const {
    switch (cell.state) {
    case State::Known: return (wording::rounded(cell.value, 3) + QChar(QChar::Nbsp) + m_contents.unit).trimmed();
    case State::Faulty: return tr("NaN or infinite values");
    case State::Unknown: return tr("not known");
    default: return "…";
    }
}

void ModelMap::readOut(std::optional<QPoint> cell) {
    m_hovered = cell;
    const bool isThere = cell && m_contents.cells[numberOf(*cell)].state != State::Absent;
    setStyled(m_readout, "faint", !isThere);
    if (!isThere)
        return m_readout->setText(m_caption);
    const ModelGrid& grid = m_arranged.grid;
    const bool isOfLayer = cell->x() == std::ssize(grid.columns);
    const bool isOfModule = cell->y() == std::ssize(grid.rows);
    const QString name = isOfLayer && isOfModule ? tr("All layers")
                         : isOfLayer             ? wording::plain(grid.rows[cell->y()].name())
                         : isOfModule            ? m_contents.columns[cell->x()]
                                                 : wording::plain(m_arranged.names[m_worst[numberOf(*cell)]]);
    const bool isFolded =
        !isOfLayer && !isOfModule && (m_contents.columns[cell->x()].contains('*') || !grid.rows[cell->y()].layer);
    m_readout->setText(wording::breakable(name) + '\n' + textOf(m_contents.cells[numberOf(*cell)]) +
                       (isFolded ? tr(", the worst of those folded here") : QString()));
}

void ModelMap::activate(QPoint cell) {
    if (m_contents.cells[numberOf(cell)].state == State::Absent)
        return;
    if (!isUnfolded() && m_contents.columns[cell.x()].contains('*')) {
        m_folding.unfolded = m_arranged.grid.columns[cell.x()];
        m_marked = m_worst[numberOf(cell)];
        return arrange();
    }
    emit picked(m_worst[numberOf(cell)]);
}

} // namespace loupe
