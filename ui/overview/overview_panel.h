#pragma once

#include "ui/overview/overview_model.h"
#include "ui/state/focus.h"

#include <QWidget>

class QLabel;
class QTabWidget;
class QToolButton;

namespace loupe {

class FindingsList;
class OverviewMap;
class OverviewTable;
class PropertyTable;

/// Where a file lands: its findings, a row for each tensor, and whatever else it holds.
class OverviewPanel : public QWidget {
    Q_OBJECT

public:
    OverviewPanel(Focus& focus, QAction* saveCompactCopy, QWidget* adapterLinks);

signals:
    /// The user wants to see the values of the tensor in focus.
    void tensorOpened();
    void menuRequested(QPoint onScreen);
    void storageRequested();
    void fileRequested(const QString& path);

private:
    void showDocument();
    void showFindings();
    void follow(FindingKind kind);
    void openTensorAt(std::optional<FindingKind> kind);
    void narrowTo(std::optional<FindingKind> kind);
    void followFocus();

    Focus* m_focus;
    OverviewModel m_model;
    QLabel* m_title;
    QLabel* m_summary;
    FindingsList* m_findings;
    QTabWidget* m_sections;
    QToolButton* m_showAll;
    QToolButton* m_showStorage;
    QToolButton* m_compact;
    OverviewTable* m_table;
    OverviewMap* m_map;
    PropertyTable* m_metadata;
    PropertyTable* m_otherValues;
    std::unique_ptr<QObject> m_documentConnections;
};

} // namespace loupe
