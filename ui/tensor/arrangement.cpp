#include "ui/tensor/arrangement.h"

#include "engine/catalog/listing.h"

#include <QStringList>

namespace loupe {
namespace {

constexpr std::int64_t widestKernel = 16;
constexpr std::int64_t mostPanels = 1024; // For a run of images or channels to be worth showing at once.

} // namespace

Arrangement::Arrangement(const TensorInfo& info)
    : m_shape(info.shape.value_or(Shape())), m_numeric(info.hasNumbers()),
      m_bytes(info.valueType == DType(Scalar::UInt8)), m_position(m_shape.size()) {
    m_view = info.columnNames.size() > 1 || info.rowNames ? View::Table : bestView();
    assignRoles();
}

bool Arrangement::suits(const TensorInfo& info) const {
    return info.shape == m_shape && info.hasNumbers() == m_numeric;
}

Axes Arrangement::longAxes() const {
    Axes axes;
    for (int axis = 0; axis < std::ssize(m_shape); ++axis)
        if (m_shape[axis] > 1)
            axes.push_back(axis);
    return axes;
}

Axes Arrangement::axesWith(AxisRole role) const {
    Axes axes = longAxes();
    axes.removeIf([&](int axis) { return m_roles[axis] != role; });
    return axes;
}

int Arrangement::axisWith(AxisRole role) const {
    const Axes axes = axesWith(role);
    return axes.empty() ? Slicing::none : axes.back();
}

/// Channels come last or just before the rows. Where both could be, as in 3 × 3 kernels, they come before.
int Arrangement::likelyColourAxis() const {
    const Axes axes = longAxes();
    if (axes.size() < 3)
        return Slicing::none;
    const int before = axes[axes.size() - 3];
    if (m_shape[before] == 3 || (canBeColour(before) && !canBeColour(axes.back())))
        return before;
    return canBeColour(axes.back()) ? axes.back() : Slicing::none;
}

View Arrangement::bestView() const {
    const Axes axes = longAxes();
    if (!m_numeric || axes.empty())
        return View::Table;
    if (axes.size() == 1)
        return m_shape[axes[0]] <= 8 ? View::Table : View::Line;
    if (axes.size() == 2)
        return View::Heatmap;

    const std::int64_t rows = m_shape[axes[axes.size() - 2]];
    const std::int64_t columns = m_shape[axes.back()];
    if (const int colour = likelyColourAxis(); colour != Slicing::none) {
        const bool last = colour == axes.back();
        const bool pictureSized =
            rows > widestKernel && (last ? m_shape[axes[axes.size() - 3]] : columns) > widestKernel;
        const bool firstLayer = axes.size() == 4 && !last && m_shape[colour] == 3 && rows == columns;
        if (firstLayer || (pictureSized && (m_bytes || m_shape[colour] == 3)))
            return View::Image;
    }
    return rows == columns && rows <= widestKernel ? View::Grid : View::Heatmap;
}

bool Arrangement::offers(View view) const {
    const std::size_t axes = longAxes().size();
    switch (view) {
    case View::Table: return true;
    case View::Grid: return m_numeric && axes >= 3;
    case View::Image: return m_numeric && axes >= 2;
    case View::Heatmap:
    case View::Line: break;
    }
    return m_numeric && axes >= 1;
}

void Arrangement::setView(View view) {
    const auto flat = [](View each) { return each == View::Heatmap || each == View::Table; };
    if (view == m_view || !offers(view))
        return;
    const bool keepRoles = flat(view) && flat(m_view) && longAxes().size() > 1;
    m_view = view;
    if (!keepRoles)
        assignRoles();
}

void Arrangement::assignRoles() {
    m_roles.assign(m_shape.size(), AxisRole::Slider);
    Axes free = longAxes();
    const auto giveLast = [&](AxisRole role) {
        if (!free.empty()) {
            m_roles[free.back()] = role;
            free.pop_back();
        }
    };
    if (const int colour = likelyColourAxis(); m_view == View::Image && colour != Slicing::none) {
        m_roles[colour] = AxisRole::Colour;
        free.removeIf([&](int axis) { return axis == colour; });
    }
    if (m_view != View::Table || free.size() > 1)
        giveLast(AxisRole::Columns);
    if (m_view == View::Line)
        return;
    const bool kernels = !free.empty() && m_shape[free.back()] <= widestKernel;
    giveLast(AxisRole::Rows);
    if (m_view == View::Grid || (m_view == View::Image && !free.empty() && m_shape[free.back()] <= mostPanels))
        giveLast(AxisRole::Grid);
    if (m_view == View::Grid && kernels)
        giveLast(AxisRole::Grid);
}

std::vector<AxisRole> Arrangement::rolesFor(int axis) const {
    if (m_view == View::Line)
        return {AxisRole::Columns, AxisRole::Slider};
    std::vector<AxisRole> roles = {AxisRole::Rows, AxisRole::Columns};
    if (m_view != View::Table && longAxes().size() >= 3)
        roles.push_back(AxisRole::Grid);
    if (m_view == View::Image && canBeColour(axis))
        roles.push_back(AxisRole::Colour);
    roles.push_back(AxisRole::Slider);
    return roles;
}

void Arrangement::setRole(int axis, AxisRole role) {
    const AxisRole old = m_roles[axis];
    if (old == role)
        return;
    const Axes holders = axesWith(role);
    const bool full = role != AxisRole::Slider && holders.size() == (role == AxisRole::Grid ? 2U : 1U);
    const bool needsHeir = old == AxisRole::Rows || old == AxisRole::Columns;
    const int heir = full ? holders.front() : needsHeir ? axisWith(AxisRole::Slider) : Slicing::none;
    if (heir != Slicing::none)
        m_roles[heir] = old == AxisRole::Colour && !canBeColour(heir) ? AxisRole::Slider : old;
    m_roles[axis] = role;
    if (m_view == View::Heatmap || m_view == View::Grid)
        m_view = axesWith(AxisRole::Grid).empty() ? View::Heatmap : View::Grid;
}

Slicing Arrangement::slicing() const {
    Slicing slicing{m_position, axisWith(AxisRole::Rows), axisWith(AxisRole::Columns), axesWith(AxisRole::Grid)};
    // So that two slicings of the same plane are equal.
    for (std::size_t axis = 0; axis < m_shape.size(); ++axis)
        if (m_roles[axis] != AxisRole::Slider)
            slicing.position[axis] = 0;
    return slicing;
}

std::vector<Slicing> Arrangement::channels() const {
    const int colour = colourAxis();
    std::vector<Slicing> slicings(colour == Slicing::none ? 1 : 3, slicing());
    for (std::int64_t channel = 1; channel < std::ssize(slicings); ++channel)
        slicings[channel].position[colour] = channel;
    return slicings;
}

QString Arrangement::expression() const {
    if (m_shape.empty())
        return {};
    QStringList parts;
    for (std::size_t axis = 0; axis < m_shape.size(); ++axis) {
        if (m_roles[axis] == AxisRole::Slider && m_shape[axis] > 0)
            parts << QString::number(m_position[axis]);
        else
            parts << (m_roles[axis] == AxisRole::Colour && m_shape[axis] > 3 ? ":3" : ":");
    }
    const Slicing plane = slicing();
    const bool turned = plane.columnAxis != Slicing::none && plane.rowAxis > plane.columnAxis &&
                        plane.gridAxes.empty() && colourAxis() == Slicing::none;
    return '[' + parts.join(", ") + (turned ? "].T" : "]");
}

} // namespace loupe
