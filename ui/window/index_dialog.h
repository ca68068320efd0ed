#pragma once

#include "engine/tensor/layout.h"

#include <QDialog>

namespace loupe {

/// Asks for the index of an element, as in "12, -1". It deletes itself, and accepts only one that lies in the shape.
class IndexDialog : public QDialog {
    Q_OBJECT

public:
    IndexDialog(const Shape& shape, const std::optional<Index>& present, QWidget* parent);

    const Index& index() const { return m_index; }

private:
    /// Returns what is wrong with it, or nothing.
    QString read(QString text, const Shape& shape);

    Index m_index;
};

} // namespace loupe
