#pragma once

#include "engine/queries/relatives.h"
#include "ui/state/go_to_actions.h"

#include <QScrollArea>

class QLabel;
class QVBoxLayout;

namespace loupe {

class FactList;
class HistogramPlot;
class PlotExporter;

/// All that is known of the tensor in focus.
class InspectorPanel : public QScrollArea {
    Q_OBJECT

public:
    InspectorPanel(Focus& focus, const GoToActions& goTo, PlotExporter& exporter);

    QSize sizeHint() const override { return {280, 400}; }

signals:
    /// The user wants to see that part of the tensor in focus.
    void partRequested(std::size_t part);

private:
    void showParts(const TensorInfo& info);
    void showSubject();
    void showTensor(const TensorInfo& info);
    void showValues();
    void showFindings();
    void showRelatives(const std::vector<Relative>& relatives);

    Focus* m_focus;
    const GoToActions* m_goTo;
    QLabel* m_title;
    QLabel* m_problem;
    QLabel* m_findingsHeading;
    QLabel* m_findings;
    QMetaObject::Connection m_followingScan;
    FactList* m_identity;
    FactList* m_values;
    QWidget* m_distribution;
    HistogramPlot* m_histogram;
    QLabel* m_partsHeading;
    QVBoxLayout* m_parts;
    FactList* m_storage;
    QLabel* m_relativesHeading;
    QVBoxLayout* m_relatives;
    Ticket m_relating;
};

} // namespace loupe
