#pragma once

#include "ui/state/focus.h"
#include "ui/tree/tree_model.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTreeView;

namespace loupe {

/// The tree of open files and their tensors, with its filter.
class TreePanel : public QWidget {
    Q_OBJECT

public:
    TreePanel(DocumentList& documents, Focus& focus);

    void startFiltering();

    QSize sizeHint() const override { return {260, 400}; }

signals:
    /// The user has picked a tensor, or else a file, which is in focus by now.
    void picked();
    void menuRequested(QPoint onScreen);
    void filterChanged(const QString& text);

private:
    void pick(const QModelIndex& index);
    void followFocus();
    void unfold(const QModelIndex& index, int rowsLeft);
    void showFiltered();

    Focus* m_focus;
    TreeModel m_model;
    QLineEdit* m_filter;
    QLabel* m_matches;
    QTreeView* m_tree;
    bool m_following = false;
};

} // namespace loupe
