#pragma once

#include "ui/tensor/arrangement.h"

#include <QScrollArea>

namespace loupe {

/// A role for each axis, and a slider for each that is not on show.
class AxisBar : public QScrollArea {
    Q_OBJECT

public:
    AxisBar();

    void present(const Arrangement& arrangement);

signals:
    void roleChosen(int axis, loupe::AxisRole role);
    void moved(int axis, std::int64_t position);

private:
    class Control;

    void rebuild(const loupe::Shape& shape);

    loupe::Shape m_shape;
    std::vector<Control*> m_controls;
};

} // namespace loupe
