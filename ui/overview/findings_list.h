#pragma once

#include "ui/state/document.h"

#include <QWidget>

class QGridLayout;

namespace loupe {

class LinkRow;

/// What is notable in a file, in plain words, each a link.
class FindingsList : public QWidget {
    Q_OBJECT

public:
    FindingsList();

    /// `chosen` is the finding that the table is narrowed to.
    void present(const Document& document, std::optional<Concern> chosen);

signals:
    void followed(loupe::Concern concern);
    void resumeRequested();

private:
    void presentScan(const Document& document, bool anyFault);

    QGridLayout* m_grid;
    LinkRow* m_scanRow;
    std::vector<LinkRow*> m_rows; ///< One for each concern.
    std::vector<LinkRow*> m_shown;
};

} // namespace loupe
