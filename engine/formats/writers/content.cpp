#include "engine/formats/writers/encoders.h"
#include "engine/platform/checked.h"

namespace loupe {

Content::Content(std::string head, const Tensor& tensor, const Job& job) : Content(std::move(head)) {
    const std::int64_t pieceElements =
        std::max<std::int64_t>((1 << 20) / std::max<std::int64_t>(tensor.type().size(), 1), 1);
    m_elements.emplace(Elements{TensorReader(tensor, job), Pieces(tensor.layout(), pieceElements)})
        .reader.requireVisitable(tensor.layout());
    m_size = checkedAdd(m_size, checkedMultiply(tensor.count(), tensor.type().size()));
}

std::size_t Content::read(Bytes out) {
    if (m_taken == m_pending.size()) {
        m_taken = 0;
        if (!m_elements || m_elements->next == m_elements->pieces.count()) {
            std::string().swap(m_pending);
            return 0;
        }
        const TensorReader& reader = m_elements->reader;
        const Layout piece = m_elements->pieces[m_elements->next++].layout;
        reader.job().checkpoint();
        m_pending.resize(piece.count() * reader.tensor().type().size());
        reader.read(piece, std::as_writable_bytes(std::span(m_pending)));
        reader.job().advance(std::ssize(m_pending));
    }
    const std::size_t count = m_pending.copy(reinterpret_cast<char*>(out.data()), out.size(), m_taken);
    m_taken += count;
    return count;
}

} // namespace loupe
