#include "ui/overview/property_table.h"

#include "ui/common/wording.h"

#include <QHeaderView>

namespace loupe {

class PropertyTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void reset(std::span<const Property> properties, std::int64_t omitted) {
        beginResetModel();
        m_properties = properties;
        m_omitted = omitted;
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_properties.size()) + (m_omitted > 0 ? 1 : 0);
    }

    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 2; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
            return {};
        if (index.row() == std::ssize(m_properties))
            return index.column() == 0 ? "…"
                                       : PropertyTable::tr("%1 more are not listed").arg(wording::count(m_omitted));
        const Property& property = m_properties[index.row()];
        const QString text = wording::plain(index.column() == 0 ? property.name : property.value);
        return role == Qt::ToolTipRole ? wording::toolTip(wording::breakable(text)) : text;
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
            return {};
        return section == 0 ? PropertyTable::tr("Name") : PropertyTable::tr("Value");
    }

private:
    std::span<const Property> m_properties;
    std::int64_t m_omitted = 0;
};

PropertyTable::PropertyTable() : m_model(new Model(this)) {
    setModel(m_model);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    setColumnWidth(0, 40 * fontMetrics().averageCharWidth());
}

void PropertyTable::setProperties(std::span<const Property> properties, std::int64_t omitted) {
    m_model->reset(properties, omitted);
}

QStringList PropertyTable::cellsToCopy(const QModelIndex& current) const {
    return {wording::inertInSpreadsheet(current.data().toString())};
}

} // namespace loupe
