#pragma once

#include "ui/tensor/colour/colour_scale.h"
#include "ui/tensor/colour/marks.h"
#include "ui/tensor/tile_feed.h"

namespace loupe {

/// Which value stands for all those that share a pixel.
enum class Pooling : std::uint8_t { Extreme, Mean };

/// All that decides the colours of a tile.
struct Look {
    ColourScale scale;
    Pooling pooling = Pooling::Extreme;
    double typical =
        0; ///< The extreme of a cell is its value farthest from this, or from zero if they have both signs.
    bool marksClipped = true; ///< An image just saturates.
    QRgb background = 0;

    bool operator==(const Look&) const = default;
};

/// Tiles in colour.
struct Picture {
    /// A marked cell that gets a badge, since one pixel would go unnoticed.
    struct Spot {
        QPointF onPlane;
        Mark mark;
    };

    /// Slow for a large tile.
    static Picture of(Tiles tiles, const Look& look, const Job& job);

    const TileArea& area() const { return tiles->front().area; }

    /// The number of the cell that holds an element, if the picture has it.
    std::optional<std::size_t> cellAt(Point element) const;

    /// Paints the part of the picture that lies in `visible`, which is what all of `frame` stands for.
    /// Of the cells that share a pixel, the most striking is painted.
    void drawInto(QImage& frame, const QRectF& visible) const;

    Tiles tiles;
    Look look;
    std::vector<QRgb> colours; ///< For each cell. In place of alpha, each says how striking it is.
    Marks marks;
    std::vector<Spot> spots;
};

} // namespace loupe
