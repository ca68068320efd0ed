#pragma once

#include "ui/compare/ranking_model.h"

#include <QTableView>

namespace loupe {

/// The table of a RankingModel, with a bar behind each error.
class RankingTable : public QTableView {
public:
    explicit RankingTable(RankingModel& ranking);

    void fitColumns();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    const RankingModel* m_ranking;
};

} // namespace loupe
