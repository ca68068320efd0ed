#pragma once

#include "engine/queries/anatomy.h"
#include "ui/state/focus.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTableWidget;

namespace loupe {

/// Beside an embedding: the tokens that a search finds, those nearest to the cursor's, or those never trained.
class TokenPane : public QWidget {
    Q_OBJECT

public:
    explicit TokenPane(Focus& focus);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void followVocabulary();
    void search();
    void showNeighbours();
    void showUntrained();
    void await(const QString& heading);
    void list(const std::vector<SimilarRow>& rows, bool withCosines);
    std::function<void(const Error&)> complaint();

    Focus* m_focus;
    QLineEdit* m_search;
    QLabel* m_heading;
    QTableWidget* m_list;
    std::optional<std::int64_t> m_centre; ///< The row whose neighbours are on show.
    Ticket m_listing;
};

} // namespace loupe
