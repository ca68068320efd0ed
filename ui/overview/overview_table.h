#pragma once

#include "ui/common/list_table.h"
#include "ui/overview/overview_model.h"

namespace loupe {

/// The table of tensors. The name takes whatever width the other columns leave.
class OverviewTable : public ListTable {
public:
    explicit OverviewTable(OverviewModel& model);

    /// Fits the columns to the names, types and shapes in the first rows.
    void fitColumns();

protected:
    void resizeEvent(QResizeEvent* event) override;
    QStringList cellsToCopy(const QModelIndex& current) const override;

private:
    void stretchNames();

    int m_narrowestName = 0;
};

} // namespace loupe
