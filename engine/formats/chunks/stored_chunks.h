#pragma once

#include "engine/formats/chunks/chunked_source.h"
#include "engine/formats/chunks/codecs.h"

namespace loupe {

struct ChunkPlace {
    Range bytes;               ///< Empty if it was never written.
    std::uint64_t skipped = 0; ///< A bit for each codec that was not applied.
};

/// Without those for which `skipped` has a bit.
std::vector<Codec> applied(const std::vector<Codec>& codecs, std::uint64_t skipped);

/// A chunked array whose encoded chunks lie in one file. Only finding them takes any knowledge of its format.
class StoredChunks final : public Source {
public:
    struct Plan {
        ChunkedArray array; ///< Without its `read`.
        std::vector<Codec> codecs;
        SourcePtr file;
        SourcePtr places; ///< A ChunkPlace for each chunk of the grid, in row-major order.
    };

    explicit StoredChunks(Plan plan);

    const Plan& plan() const { return m_plan; }

    void verify(const Job& job) const override { m_plan.file->verify(job); }
    bool sequential() const override { return m_elements->sequential(); }
    bool sparse() const override { return m_elements->sparse(); }
    SourcePtr storedElements(const Job& job) const override { return m_elements->storedElements(job); }
    SourcePtr reordered() const override { return m_elements->reordered(); }

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        m_elements->read(offset, out, job);
    }

    Plan m_plan;
    SourcePtr m_elements;
};

} // namespace loupe
