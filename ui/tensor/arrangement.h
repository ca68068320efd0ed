#pragma once

#include "engine/analysis/mosaic.h"

#include <QString>

namespace loupe {

struct TensorInfo;

enum class View : std::uint8_t { Heatmap, Grid, Image, Table, Line };
enum class AxisRole : std::uint8_t { Rows, Columns, Grid, Colour, Slider };

/// How a tensor is looked at: the view, the role of each axis, and where the sliders stand.
class Arrangement {
public:
    Arrangement() = default;

    /// Picks the view that suits the tensor's shape and type.
    explicit Arrangement(const TensorInfo& info);

    const Shape& shape() const { return m_shape; }

    /// Whether it would do for that tensor too, as it does for the same weight of the next layer.
    bool suits(const TensorInfo& info) const;

    View view() const { return m_view; }
    bool offers(View view) const;
    void setView(View view);

    AxisRole roleOf(int axis) const { return m_roles[axis]; }
    std::vector<AxisRole> rolesFor(int axis) const;

    /// An axis that had the role takes this one's old role in exchange.
    void setRole(int axis, AxisRole role);

    const Index& position() const { return m_position; }
    void moveTo(const Index& index) { m_position = index; }
    void moveAlong(int axis, std::int64_t position) { m_position[axis] = position; }

    Slicing slicing() const;

    /// Red, green and blue for a colour image, and otherwise just slicing().
    std::vector<Slicing> channels() const;
    int colourAxis() const { return axisWith(AxisRole::Colour); }

    /// As it would be written in Python: "[3, :, :].T".
    QString expression() const;

private:
    /// Those longer than 1. The others have nothing to choose.
    Axes longAxes() const;
    Axes axesWith(AxisRole role) const;
    int axisWith(AxisRole role) const;
    bool canBeColour(int axis) const { return m_shape[axis] == 3 || m_shape[axis] == 4; }
    int likelyColourAxis() const;
    View bestView() const;
    void assignRoles();

    Shape m_shape;
    bool m_numeric = false;
    bool m_bytes = false;
    View m_view = View::Table;
    std::vector<AxisRole> m_roles;
    Index m_position;
};

} // namespace loupe
