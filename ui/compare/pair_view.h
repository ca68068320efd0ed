#pragma once

#include "engine/compare/comparison.h"
#include "ui/state/focus.h"
#include "ui/tensor/arrangement.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedWidget;

namespace loupe {

class AxisBar;
class HeatmapView;
class HistogramPlot;
class PlotExporter;

/// A, B and their error side by side, with one zoom and one cursor.
class PairView : public QWidget {
    Q_OBJECT

public:
    PairView(DocumentList& documents, PlotExporter& exporter);
    ~PairView() override;

    void present(std::shared_ptr<const Comparison> comparison, std::size_t pair, const QString& name,
                 const QString& note);

    /// In place of a pair.
    void say(const QString& message);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Pane {
        Focus* focus;
        HeatmapView* plot;
    };

    QWidget* makeTitleBar(PlotExporter& exporter);
    QWidget* makePanes();
    void placeHistogram();
    void link(const Pane& pane);
    void forget();
    void showPair(std::shared_ptr<const Listing> listing);
    bool mapsBlocks() const;
    void chooseMap();
    void presentPanes();
    void goToWorst();
    void reveal(const Index& index);
    void readOut(const std::optional<Index>& index);
    const Pane& errorPane() const { return m_panes.back(); }

    Session* m_session;
    CollectionId m_id = 0;
    Ticket m_opening;
    std::unique_ptr<Document> m_document;
    std::optional<Index> m_worst;
    Arrangement m_arrangement;
    std::array<Pane, 3> m_panes = {};
    std::array<Ticket, 3> m_reading;
    std::array<QString, 3> m_values;

    QLabel* m_title;
    QLabel* m_note;
    QLabel* m_readout;
    QLabel* m_message;
    QLabel* m_histogramTitle;
    QComboBox* m_map;
    QAction* m_goToWorst = nullptr;
    QWidget* m_buttons = nullptr;
    QStackedWidget* m_stack;
    QWidget* m_maps = nullptr;
    HistogramPlot* m_histogram = nullptr;
    AxisBar* m_axisBar;
};

} // namespace loupe
