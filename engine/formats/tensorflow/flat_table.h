#pragma once

#include "engine/tensor/sources/source.h"

#include <flatbuffers/flatbuffers.h>

#include <optional>

namespace loupe {

/// A FlatBuffer in a file. The library wants it in memory, so it gets blank pages of that size, of which only those
/// that it is about to look at are read. The others take no memory.
class FlatImage {
public:
    FlatImage(SourcePtr source, const Job& job);

    const SourcePtr& source() const { return m_source; }
    flatbuffers::Verifier& verifier() { return m_verifier; }

    /// Throws unless those bytes are in the file.
    const std::uint8_t* fetch(std::int64_t offset, std::int64_t size);
    std::int64_t offsetOf(const void* place) const { return static_cast<const std::uint8_t*>(place) - m_bytes.get(); }

    /// Where the offset that is stored at `place` leads.
    std::int64_t follow(std::int64_t place);

private:
    SourcePtr m_source;
    const Job* m_job;
    std::int64_t m_size;
    std::unique_ptr<std::uint8_t, decltype(&std::free)> m_bytes;
    std::vector<bool> m_fetched;
    flatbuffers::Verifier m_verifier;
};

/// A verified table, whose fields go by their numbers in the schema, from 0.
class FlatTable {
public:
    FlatTable(FlatImage& image, std::int64_t offset);

    bool has(int field) const { return m_table->CheckField(slotOf(field)); }

    template <typename T>
    T number(int field) const {
        return placeOf(field, sizeof(T)) ? m_table->GetField<T>(slotOf(field), 0) : 0;
    }

    std::optional<FlatTable> table(int field) const;
    std::vector<FlatTable> tables(int field) const;
    std::string text(int field) const;

    /// The elements of a vector, unread. Empty if the field is absent.
    SourcePtr elements(int field, std::int64_t itemSize) const;

private:
    static flatbuffers::voffset_t slotOf(int field) {
        return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
    }

    std::optional<std::int64_t> placeOf(int field, std::int64_t size) const;
    Range rangeOf(int field, std::int64_t itemSize) const;

    FlatImage* m_image;
    const flatbuffers::Table* m_table;
};

} // namespace loupe
