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
    void present(const Document& document, std::optional<FindingKind> chosen);

signals:
    void followed(loupe::FindingKind kind);
    void resumeRequested();
    void neighboursRequested();

private:
    LinkRow* addRow(const char* name);
    bool presentKind(const Document& document, FindingKind kind);
    void presentCaveats(const std::vector<Caveat>& caveats, std::vector<LinkRow*>& shown);
    bool presentScan(const Document& document, Severity worst);
    void arrange(std::vector<LinkRow*> shown);

    QGridLayout* m_grid;
    LinkRow* m_scanRow;
    std::array<LinkRow*, 3> m_caveatRows = {};
    LinkRow* m_neighboursRow;
    std::vector<LinkRow*> m_rows; ///< One for each kind.
    std::vector<LinkRow*> m_shown;
};

} // namespace loupe
