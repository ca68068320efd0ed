#pragma once

#include "ui/common/list_table.h"
#include "ui/compare/ranking_model.h"

namespace loupe {

/// The table of a RankingModel, with a bar behind each error.
class RankingTable : public ListTable {
public:
    explicit RankingTable(RankingModel& ranking);

    void fitColumns();

protected:
    QStringList cellsToCopy(const QModelIndex& current) const override;

private:
    const RankingModel* m_ranking;
};

} // namespace loupe
