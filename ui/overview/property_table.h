#pragma once

#include "engine/collection/property.h"
#include "ui/common/list_table.h"

#include <span>

namespace loupe {

/// Names and values, as a file's metadata are.
class PropertyTable : public ListTable {
    Q_OBJECT

public:
    PropertyTable();

    /// The list must last until the next call. `omitted` more were in the file.
    void setProperties(std::span<const Property> properties, std::int64_t omitted);

protected:
    QStringList cellsToCopy(const QModelIndex& current) const override;

private:
    class Model;
    Model* m_model;
};

} // namespace loupe
