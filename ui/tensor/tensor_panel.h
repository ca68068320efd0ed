#pragma once

#include "ui/state/go_to_actions.h"
#include "ui/tensor/arrangement.h"
#include "ui/tensor/readout.h"

#include <QWidget>

class QActionGroup;
class QLabel;
class QStackedWidget;

namespace loupe {

class AxisBar;
class DisplayBar;
class HeatmapView;
class LineView;
class NumberTable;
class PlanePlot;
class PlotExporter;
class ProfilePane;

/// The values of the tensor in focus, in one of five views.
class TensorPanel : public QWidget {
    Q_OBJECT

public:
    TensorPanel(Focus& focus, const GoToActions& goTo, PlotExporter& exporter);

    // For the menus.
    QList<QAction*> viewActions() const;
    QList<QAction*> zoomActions() const { return {m_zoomIn, m_zoomOut, m_fit}; }
    QAction* exportAction() const { return m_export; }
    QAction* profileAction() const { return m_profile; }

signals:
    void readOut(const QString& text);
    void refused(const QString& message);
    void menuRequested(QPoint onScreen);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void makeActions(PlotExporter& exporter);
    void showTensor();
    void present();
    void enableActions();
    void showProfile(bool shown);
    QString obstacle() const;
    PlanePlot* plotOnShow() const;
    void reveal(const Index& index);

    Focus* m_focus;
    Arrangement m_arrangement;
    Readout m_readout;
    QActionGroup* m_views;
    QAction* m_zoomIn = nullptr;
    QAction* m_zoomOut = nullptr;
    QAction* m_fit = nullptr;
    QAction* m_export = nullptr;
    QAction* m_profile = nullptr;
    ProfilePane* m_profilePane = nullptr; ///< Made when it is first wanted.
    QLabel* m_title;
    DisplayBar* m_displayBar = nullptr;
    QStackedWidget* m_stack;
    QLabel* m_message;
    HeatmapView* m_heatmap;
    LineView* m_line;
    NumberTable* m_table;
    AxisBar* m_axisBar;
};

} // namespace loupe
