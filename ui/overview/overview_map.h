#pragma once

#include "ui/map/model_map.h"
#include "ui/state/focus.h"

class QComboBox;

namespace loupe {

/// The model map of the file in focus, coloured by one of its statistics.
class OverviewMap : public ModelMap {
    Q_OBJECT

public:
    explicit OverviewMap(Focus& focus);

private:
    OverviewMap(Focus& focus, QComboBox* measure);

    void showDocument();
    Cell figureOf(std::uint32_t tensor) const;

    Focus* m_focus;
    QComboBox* m_measure;
    QMetaObject::Connection m_followingScan;
};

} // namespace loupe
