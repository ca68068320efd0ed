#pragma once

#include "ui/state/focus.h"

namespace loupe {

/// The full index and the exact value of the element under the mouse, or else of the one under the cursor.
class Readout : public QObject {
    Q_OBJECT

public:
    explicit Readout(Focus& focus);

    /// All the channels of a pixel are read out together.
    void setColourAxis(int axis) { m_colourAxis = axis; }
    void hover(const std::optional<Index>& index);

signals:
    void changed(const QString& text);

private:
    void readOut(const std::optional<Index>& index);

    Focus* m_focus;
    int m_colourAxis = Slicing::none;
    Ticket m_reading;
};

} // namespace loupe
