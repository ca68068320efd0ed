#pragma once

#include "ui/overview/overview_model.h"

#include <QTableView>

namespace loupe {

/// Gives a read-only table the Overview's look.
void styleAsList(QTableView& table);

/// The table of tensors. The name takes whatever width the other columns leave.
class OverviewTable : public QTableView {
public:
    explicit OverviewTable(OverviewModel& model);

    /// Fits the columns to the names, types and shapes in the first rows.
    void fitColumns();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void stretchNames();

    int m_narrowestName = 0;
};

} // namespace loupe
