#pragma once

#include "ui/storage/diagram.h"

#include <QCoreApplication>

namespace loupe {

/// The diagram in words. All of it is plain text.
struct DiagramText {
    Q_DECLARE_TR_FUNCTIONS(DiagramText)

public:
    /// "3 × 4 float32"
    static QString identity(const Diagram::Grid& grid);

    /// "strides (4, 1)  offset 0"
    static QString strides(const Diagram::Grid& grid, Diagram::Unit unit);

    /// Empty unless some of its elements are the same bytes.
    static QString selfOverlap(const Diagram::Grid& grid);

    /// "disjoint from b", or "disjoint" if there is no name.
    static QString relation(Relation relation, const QString& written);

    /// "Storage: 12 elements, 48 B, in memory"
    static QString caption(const Diagram::Card& card);
    static QString unused(const Diagram::Card& card);
    static QString transfers(const Diagram::Card& card);
    static QString moreViews(const Diagram::Card& card);

    /// How the element's address is worked out, and what else is there.
    static QString arithmetic(const Diagram& diagram, const Diagram::Spot& spot);
    static QString aliases(const Diagram& diagram, const Diagram::Spot& spot);

    /// Whether writing to one tensor of the pair would change the other, and why.
    static QString answer(const Diagram& diagram);
    static QString verdict(const Diagram& diagram);
    static QString reason(const Diagram& diagram);

    /// Why no cell of that kind of tensor can be edited. Empty if one can.
    static QString whyUnwritable(TensorInfo::Kind kind);
};

} // namespace loupe
