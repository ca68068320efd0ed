#pragma once

#include "engine/tensor/sources/source.h"

namespace loupe {

/// A source that is costly to decode and does so a piece at a time. All such sources share one bounded cache.
class DecodedSource : public Source {
public:
    static constexpr std::int64_t pieceBytes = 256 << 10;

    explicit DecodedSource(std::int64_t size, std::int64_t piece = pieceBytes);

protected:
    /// Fills `out` with the piece that starts at `offset`, a multiple of its size. Called from many threads.
    virtual void decode(std::int64_t offset, Bytes out, const Job& job) const = 0;

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const final;

    std::uint64_t m_id;
    std::int64_t m_piece;
};

} // namespace loupe
