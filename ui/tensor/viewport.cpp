#include "ui/tensor/viewport.h"

#include <cmath>

namespace loupe {
namespace {

constexpr double widestCell = 110;
constexpr double widestStretchedCell = 48;
constexpr double legibleCell = 20;

QSizeF sizeOf(Point size) {
    return {static_cast<double>(size.column), static_cast<double>(size.row)};
}

Range touched(double from, double to, std::int64_t length) {
    const auto whole = [](double position) { return static_cast<std::int64_t>(std::min(position, 9e18)); };
    return Range{whole(std::floor(from)), whole(std::ceil(to))}.intersected({0, length});
}

} // namespace

void Viewport::reset(Point size, Proportions proportions) {
    m_size = {std::max<std::int64_t>(size.row, 1), std::max<std::int64_t>(size.column, 1)};
    m_proportions = proportions;
    fit();
}

void Viewport::setRoom(const QRect& room) {
    m_room = {room.topLeft(), room.size().expandedTo({8, 8})};
    moveTo(m_centre);
}

double Viewport::fittedScale() const {
    const QSizeF plane = sizeOf(m_size);
    return std::min({m_room.width() / plane.width(), m_room.height() / plane.height(), widestCell});
}

QSizeF Viewport::cellAt(double scale) const {
    const QSizeF plane = sizeOf(m_size);
    const QSizeF filling(m_room.width() / plane.width(), m_room.height() / plane.height());
    const double side = std::max(scale, fittedScale());
    if (m_proportions == Proportions::Filling)
        return filling.expandedTo({side, side});
    const double aspect = std::max(plane.width() / plane.height(), plane.height() / plane.width());
    if (aspect <= (m_proportions == Proportions::Natural ? 2 : 32) || fittedScale() >= legibleCell)
        return {side, side};
    // The short side is stretched, and stays as it is until the long side has been zoomed to match.
    return filling.boundedTo({widestStretchedCell, widestStretchedCell}).expandedTo({side, side});
}

QSizeF Viewport::extent() const {
    const QSizeF plane = sizeOf(m_size);
    return QSizeF(plane.width() * cell().width(), plane.height() * cell().height()).boundedTo(m_room.size());
}

QRect Viewport::frame() const {
    const QSize size = extent().toSize().expandedTo({1, 1});
    const QSize spare = m_room.size() - size;
    return {m_room.topLeft() + QPoint(spare.width() / 2, spare.height() / 2), size};
}

QRectF Viewport::visible() const {
    const QSizeF size(extent().width() / cell().width(), extent().height() / cell().height());
    return {m_centre - QPointF(size.width(), size.height()) / 2, size};
}

Range Viewport::rows() const {
    return touched(visible().top(), visible().bottom(), m_size.row);
}

Range Viewport::columns() const {
    return touched(visible().left(), visible().right(), m_size.column);
}

QPointF Viewport::toPixel(QPointF onPlane) const {
    const QRectF from = visible();
    const QRectF to = frame();
    return {to.left() + (onPlane.x() - from.left()) / from.width() * to.width(),
            to.top() + (onPlane.y() - from.top()) / from.height() * to.height()};
}

QPointF Viewport::toPlane(QPointF pixel) const {
    const QRectF from = frame();
    const QRectF to = visible();
    return {to.left() + (pixel.x() - from.left()) / from.width() * to.width(),
            to.top() + (pixel.y() - from.top()) / from.height() * to.height()};
}

QRectF Viewport::pixelsOf(Point element) const {
    return {toPixel({static_cast<double>(element.column), static_cast<double>(element.row)}), cell()};
}

void Viewport::moveTo(QPointF centre) {
    const QSizeF plane = sizeOf(m_size);
    const QSizeF half = visible().size().boundedTo(plane) / 2;
    m_centre = {std::clamp(centre.x(), half.width(), plane.width() - half.width()),
                std::clamp(centre.y(), half.height(), plane.height() - half.height())};
}

void Viewport::lookAs(const Viewport& other) {
    m_scale = other.m_scale;
    moveTo(other.m_centre);
}

void Viewport::fit() {
    m_scale = 0;
    moveTo({});
}

void Viewport::zoomAt(QPointF pixel, double factor) {
    const QPointF held = toPlane(pixel);
    const double fitted = m_proportions == Proportions::Filling ? fittedCell().width() : fittedScale();
    const double scale = std::min(std::max(m_scale, fitted) * factor, widestCell);
    m_scale = scale > fitted ? scale : 0;
    moveTo(m_centre + held - toPlane(pixel));
}

void Viewport::pan(QPointF pixels) {
    moveTo(m_centre - QPointF(pixels.x() / cell().width(), pixels.y() / cell().height()));
}

void Viewport::closeUpOn(Point element, double pixels) {
    if (pixels > fittedScale())
        m_scale = std::max(m_scale, pixels);
    moveTo({static_cast<double>(element.column) + 0.5, static_cast<double>(element.row) + 0.5});
}

void Viewport::scrollTo(Point element) {
    const QRectF shown = frame();
    const QRectF wanted = pixelsOf(element);
    pan({std::max(0.0, shown.left() - wanted.left()) - std::max(0.0, wanted.right() - shown.right()),
         std::max(0.0, shown.top() - wanted.top()) - std::max(0.0, wanted.bottom() - shown.bottom())});
}

} // namespace loupe
