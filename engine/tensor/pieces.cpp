#include "engine/tensor/pieces.h"

#include "engine/platform/checked.h"

namespace loupe {

Pieces::Pieces(const Layout& whole, std::int64_t mostElements) : m_whole(whole.merged()) {
    const std::int64_t elements = m_whole.count();
    if (elements == 0)
        return;
    mostElements = std::max<std::int64_t>(mostElements, 1);
    for (m_axis = m_whole.rank() - 1; m_axis >= 0 && m_innerElements * m_whole.shape[m_axis] <= mostElements; --m_axis)
        m_innerElements *= m_whole.shape[m_axis];
    if (m_axis < 0) {
        m_count = 1;
        return;
    }
    m_step = mostElements / m_innerElements;
    m_cutsPerAxis = divideRoundingUp(m_whole.shape[m_axis], m_step);
    m_count = elements / (m_innerElements * m_whole.shape[m_axis]) * m_cutsPerAxis;
}

Piece Pieces::operator[](std::int64_t number) const {
    if (m_axis < 0)
        return {m_whole, 0};
    const std::int64_t length = m_whole.shape[m_axis];
    const std::int64_t start = number % m_cutsPerAxis * m_step;
    std::int64_t outer = number / m_cutsPerAxis;
    Piece piece{m_whole.sliced(m_axis, start, std::min(m_step, length - start)),
                (outer * length + start) * m_innerElements};
    for (int axis = m_axis - 1; axis >= 0; --axis) {
        piece.layout.offset += outer % m_whole.shape[axis] * m_whole.strides[axis];
        piece.layout.shape[axis] = 1;
        outer /= m_whole.shape[axis];
    }
    return piece;
}

std::int64_t Pieces::numberAt(std::int64_t position) const {
    if (m_axis < 0)
        return 0;
    const std::int64_t line = position / m_innerElements;
    const std::int64_t length = m_whole.shape[m_axis];
    return line / length * m_cutsPerAxis + line % length / m_step;
}

} // namespace loupe
