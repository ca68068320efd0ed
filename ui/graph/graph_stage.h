#pragma once

#include "engine/session/session.h"
#include "ui/graph/graph_view.h"

namespace loupe {

/// Has a graph laid out off the interface thread, and keeps the user's place in the view when it changes.
class GraphStage : public QObject {
    Q_OBJECT

public:
    GraphStage(Session& session, GraphView& view);

    /// Null for none.
    void setGraph(std::shared_ptr<const graph::Graph> graph);
    void setColouring(Colouring colouring);
    void toggle(int group);
    void expandAll(bool expanded);

    /// Selects a node and brings it in sight, expanding the groups that it is in.
    void reveal(int node);

signals:
    void failed(const QString& message);

private:
    /// `scene` is null unless only the colours have changed. `settle` moves the view, once it has the new drawing.
    void draw(std::shared_ptr<const graph::Scene> scene, std::function<void()> settle);
    /// What selects again, in a later drawing, what is selected now.
    std::function<void()> selectionKeeper() const;

    Session* m_session;
    GraphView* m_view;
    std::shared_ptr<const graph::Graph> m_graph;
    graph::Expanded m_expanded;
    Colouring m_colouring = Colouring::ByKind;
    Ticket m_drawing;
    std::function<void()> m_settle;
};

} // namespace loupe
