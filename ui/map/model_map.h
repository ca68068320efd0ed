#pragma once

#include "engine/jobs/ticket.h"
#include "ui/map/grid_view.h"

class QLabel;
class QToolButton;

namespace loupe {

class Session;

/// A figure for each tensor of a model, with layers down and modules across. A cell that holds several tensors, such
/// as the experts of a layer, shows the worst of them.
class ModelMap : public QWidget {
    Q_OBJECT

public:
    using Cell = GridView::Cell;

    struct Subject {
        /// It runs off the interface thread, and owns what the names lie in.
        std::function<std::vector<std::string_view>()> names;
        std::function<Cell(std::uint32_t tensor)> figureOf;
        /// If given, each layer and each module has a total.
        std::function<Cell(std::span<const std::uint32_t> tensors)> totalOf = {};
    };

    /// `control` goes beside the caption.
    ModelMap(Session& session, QWidget* control);

    void present(Subject subject);

    /// The figures have changed.
    void refresh();
    void setUnit(const QString& unit);

    /// Divides each figure by the median of its module.
    void setRelative(bool relative);
    void mark(std::optional<std::size_t> tensor);

    bool hasLayers() const { return m_arranged.grid.rows.size() > 1 || !m_folding.stacks.empty() || isUnfolded(); }
    const GridView& view() const { return *m_view; }

signals:
    /// hasLayers may have changed.
    void arranged();
    void picked(std::uint32_t tensor);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Arranged {
        ModelGrid grid;
        std::vector<std::string_view> names;
    };

    bool isUnfolded() const { return !m_folding.unfolded.empty(); }
    void arrange();
    std::vector<Cell> figures() const;
    QString textOf(const Cell& cell) const;
    void readOut(std::optional<QPoint> cell);
    void activate(QPoint cell);
    std::size_t numberOf(QPoint cell) const { return cell.y() * m_contents.columns.size() + cell.x(); }

    Session* m_session;
    Subject m_subject;
    ModelGrid::Folding m_folding;
    Arranged m_arranged;
    Ticket m_arranging;
    bool m_isRelative = false;
    GridView::Contents m_contents;
    std::vector<std::uint32_t> m_worst; ///< For each cell.
    std::optional<std::size_t> m_marked;
    std::optional<QPoint> m_hovered;
    QString m_caption;
    GridView* m_view;
    QLabel* m_readout;
    QToolButton* m_back;
};

} // namespace loupe
