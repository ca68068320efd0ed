#pragma once

#include "ui/state/document.h"

#include <QAbstractTableModel>

namespace loupe {

/// One row for each tensor of a file. Rows are there at once, and fill in as the scan runs.
class OverviewModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t {
        Name,
        Type,
        Dimensions,
        Size,
        Distribution,
        Minimum,
        Maximum,
        Mean,
        Deviation,
        Nan,
        Infinity,
        Zeros,
        Outlier,
        ColumnCount,
    };

    static constexpr int numberCharacters = 8;

    explicit OverviewModel(Session& session) : m_session(&session) {}

    void setDocument(Document* document);

    /// Keeps only the tensors with that kind.
    void setOnly(std::optional<FindingKind> kind);
    std::optional<FindingKind> only() const { return m_only; }

    std::size_t tensorAt(int row) const { return m_rows.at(row); }
    int rowOf(std::size_t tensor) const;
    const Measurement* measurementAt(int row) const { return m_document->measurement(tensorAt(row)); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : ColumnCount; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    /// Cells have filled in on any number of rows, which dataChanged would have to list one by one.
    void filled();

private:
    void arrange();
    void setRows(std::vector<std::uint32_t> rows);
    QString textOf(std::size_t tensor, Column column) const;
    QVariant colourOf(std::size_t tensor, Column column) const;
    double sortKeyOf(std::size_t tensor) const;

    Session* m_session;
    Document* m_document = nullptr;
    std::vector<std::uint32_t> m_rows;
    std::optional<FindingKind> m_only;
    Column m_sortColumn = Name;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
    Ticket m_sorting;
};

} // namespace loupe
