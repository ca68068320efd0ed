#pragma once

#include "engine/analysis/tile.h"
#include "ui/state/focus.h"
#include "ui/tensor/viewport.h"

#include <QTimer>

namespace loupe {

/// One for each channel, all of the same area.
using Tiles = std::shared_ptr<const std::vector<Tile>>;

/// A plane of the tensor in focus.
struct Plane {
    TensorId tensor;
    std::vector<Slicing> channels;
    ComplexPart part = ComplexPart::Magnitude;

    bool operator==(const Plane&) const = default;
};

/// Keeps two tiles of a plane at hand: a base of all of it, so that there is always something to show,
/// and a detail of the part on show once the base is too coarse.
class TileFeed : public QObject {
    Q_OBJECT

public:
    explicit TileFeed(Focus& focus);

    /// Asks for whatever that view of the plane needs, at `density` device pixels to one.
    void follow(const Plane& plane, const Viewport& viewport, double density);
    void clear();

    /// Null until they have been read.
    const Tiles& base() const { return m_base; }
    const Tiles& detail() const { return m_detail; }

    /// Whether a tile covers the view with cells no larger than about a pixel.
    bool isSharp(const Tiles& tiles) const { return tiles && isSharp(tiles->front().area); }

    double baseProgress() const { return m_readingBase.progress(); }

signals:
    void arrived();

private:
    bool isSharp(const TileArea& area) const;
    TileArea baseArea() const;
    TileArea detailArea() const;
    void refine();
    void readDetail();
    Ticket read(const TileArea& area, Tiles TileFeed::* slot);

    Focus* m_focus;
    Plane m_plane; ///< With no channels while there is none.
    Viewport m_viewport;
    double m_density = 1;
    Tiles m_base;
    Tiles m_detail;
    Ticket m_readingBase;
    Ticket m_readingDetail;
    TileArea m_awaitedDetail;
    QTimer m_pause;
};

} // namespace loupe
