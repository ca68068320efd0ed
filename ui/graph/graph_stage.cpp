#include "ui/graph/graph_stage.h"

#include "ui/common/theme.h"
#include "ui/common/wording.h"

namespace loupe {
namespace {

using graph::none;

/// Its frame or its card.
QRectF rectOf(const graph::Scene& scene, int group) {
    const auto frame = std::ranges::find(scene.frames, group, &graph::Scene::Frame::group);
    const auto card = std::ranges::find(scene.cards, group, &graph::Card::group);
    return frame != scene.frames.end() ? toQt(frame->rect) : card != scene.cards.end() ? toQt(card->rect) : QRectF();
}

} // namespace

GraphStage::GraphStage(Session& session, GraphView& view) : m_session(&session), m_view(&view) {
    connect(&theme(), &Theme::changed, this, [this] { setColouring(m_colouring); });
}

std::function<void()> GraphStage::selectionKeeper() const {
    const std::shared_ptr<const Drawing>& shown = m_view->drawing();
    const int node = m_view->selectedCard() != none ? shown->scene->cards[m_view->selectedCard()].node : none;
    if (node == none || !shown->graph->isSameAs(*m_graph))
        return [view = m_view] { view->select(none); };
    return [view = m_view, key = shown->graph->nodes[node].key] {
        const std::vector<graph::Node>& nodes = view->drawing()->graph->nodes;
        const auto same = std::ranges::find(nodes, key, &graph::Node::key);
        view->select(same != nodes.end() ? view->drawing()->scene->cardOfNode[same - nodes.begin()] : none);
    };
}

void GraphStage::draw(std::shared_ptr<const graph::Scene> scene, std::function<void()> settle) {
    using Result = std::shared_ptr<const Drawing>;
    if (m_drawing.pending()) // It is superseded, but not its way to settle.
        settle = [before = std::move(m_settle), then = std::move(settle)] { before(), then(); };
    m_settle = std::move(settle);
    const auto work = [graph = m_graph, scene = std::move(scene), expanded = m_expanded, colouring = m_colouring,
                       inks = Drawing::Inks::ofTheme()](const Job& job) {
        return std::make_shared<const Drawing>(
            graph, scene ? scene : std::make_shared<const graph::Scene>(graph::layOut(*graph, expanded, job)),
            colouring, inks);
    };
    const auto done = [this](Result drawing) {
        const std::function<void()> keepSelection = selectionKeeper();
        Result before = m_view->drawing();
        m_view->setDrawing(std::move(drawing));
        m_session->discard(std::move(before));
        keepSelection();
        std::exchange(m_settle, {})();
    };
    m_drawing = m_session->compute<Result>(
        Priority::Visible, work, {done, [this](const Error& error) { emit failed(wording::plain(error.what())); }});
}

void GraphStage::setGraph(std::shared_ptr<const graph::Graph> graph) {
    const bool isSame = m_graph && graph && m_graph->isSameAs(*graph) && m_graph->groups.size() == graph->groups.size();
    m_session->discard(std::exchange(m_graph, std::move(graph)));
    m_drawing = {};
    if (!m_graph || m_graph->nodes.empty()) {
        m_view->setDrawing(nullptr);
        return m_view->select(none);
    }
    if (!isSame)
        m_expanded = graph::expandedAtFirst(*m_graph);
    const bool keepsPlace = isSame && m_view->drawing() && m_view->drawing()->graph->isSameAs(*m_graph);
    draw(nullptr, [this, keepsPlace] {
        const graph::Scene& scene = *m_view->drawing()->scene;
        if (!keepsPlace || m_graph->isOfConsole())
            m_view->showStart();
        if (m_graph->isOfConsole()) // The console's graph grows at its end.
            m_view->reveal(toQt(scene.cards[scene.cardOfNode.back()].rect));
    });
}

void GraphStage::setColouring(Colouring colouring) {
    m_colouring = colouring;
    if (m_view->drawing() || m_drawing.pending())
        draw(m_drawing.pending() ? nullptr : m_view->drawing()->scene, [] {});
}

void GraphStage::toggle(int group) {
    if (m_view->drawing()->graph != m_graph)
        return;
    const bool expands = m_expanded.insert(group).second;
    if (!expands)
        m_expanded.erase(group);
    const bool hadSelection = m_view->selectedCard() != none;
    const auto topOf = [this, group] {
        const QRectF rect = rectOf(*m_view->drawing()->scene, group);
        return m_view->toWidget({rect.center().x(), rect.top()});
    };
    draw(nullptr, [=, this, before = topOf()] {
        const graph::Scene& scene = *m_view->drawing()->scene;
        m_view->moveBy(before - topOf());
        const auto first = std::ranges::find_if(
            m_graph->nodes, [&](const graph::Node& node) { return m_graph->isWithin(node.group, group); });
        const int card = scene.cardOfNode[first - m_graph->nodes.begin()];
        if (hadSelection)
            m_view->select(card);
        if (!expands)
            m_view->reveal(toQt(scene.cards[card].rect));
    });
}

void GraphStage::expandAll(bool expanded) {
    m_expanded.clear();
    for (int group = 0; expanded && group < std::ssize(m_graph->groups); ++group)
        m_expanded.insert(group);
    draw(nullptr, [this] { m_view->showStart(); });
}

void GraphStage::reveal(int node) {
    const auto show = [this, node] {
        const graph::Scene& scene = *m_view->drawing()->scene;
        m_view->select(scene.cardOfNode[node]);
        m_view->reveal(toQt(scene.cards[scene.cardOfNode[node]].rect));
    };
    const std::size_t before = m_expanded.size();
    for (int group = m_graph->nodes[node].group; group != none; group = m_graph->groups[group].parent)
        m_expanded.insert(group);
    m_expanded.size() == before && !m_drawing.pending() && m_view->drawing() ? show() : draw(nullptr, show);
}

} // namespace loupe
