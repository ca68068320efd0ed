#include "engine/tensor/sources/source.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

class MemorySource : public Source {
public:
    explicit MemorySource(std::string bytes) : Source(std::ssize(bytes)), m_bytes(std::move(bytes)) {}

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& /*job*/) const override {
        std::memcpy(out.data(), m_bytes.data() + offset, out.size());
    }

    std::string m_bytes;
};

class SubSource : public Source {
public:
    SubSource(SourcePtr whole, std::int64_t offset, std::int64_t size)
        : Source(size), m_whole(std::move(whole)), m_offset(offset) {}

    void verify(const Job& job) const override { m_whole->verify(job); }
    bool sequential() const override { return m_whole->sequential(); }

    Place place() const override {
        const Place outer = m_whole->place();
        return {outer.whole, outer.offset + m_offset};
    }

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        m_whole->read(m_offset + offset, out, job);
    }

    SourcePtr m_whole;
    std::int64_t m_offset;
};

class JoinedSource : public Source {
public:
    JoinedSource(std::vector<SourcePtr> parts, std::vector<std::int64_t> starts)
        : Source(starts.back()), m_parts(std::move(parts)), m_starts(std::move(starts)) {}

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        for (auto part = std::ranges::upper_bound(m_starts, offset) - m_starts.begin() - 1; !out.empty(); ++part) {
            const std::int64_t count = std::min<std::int64_t>(std::ssize(out), m_starts[part + 1] - offset);
            m_parts[part]->read(offset - m_starts[part], out.first(count), job);
            out = out.subspan(count);
            offset += count;
        }
    }

    std::vector<SourcePtr> m_parts;
    std::vector<std::int64_t> m_starts; ///< Of each part, and then the end.
};

} // namespace

void Source::requireWithin(std::int64_t offset, std::int64_t size) const {
    if (offset < 0 || size < 0)
        fail("it is damaged: it gives a negative offset or size");
    if (const std::int64_t end = checkedAdd(offset, size); end > m_size)
        fail("it is cut short or damaged: {} bytes are needed and only {} are there", grouped(end), grouped(m_size));
}

void Source::read(std::int64_t offset, Bytes out, const Job& job) const {
    requireWithin(offset, std::ssize(out));
    if (!out.empty())
        readWithin(offset, out, job);
}

std::string Source::readText(Range range, const Job& job) const {
    requireWithin(range.begin, range.size()); // Before a false length is allocated.
    std::string text(range.size(), '\0');
    read(range.begin, std::as_writable_bytes(std::span(text)), job);
    return text;
}

SourcePtr memorySource(std::string bytes) {
    return std::make_shared<MemorySource>(std::move(bytes));
}

SourcePtr subSource(SourcePtr whole, std::int64_t offset, std::int64_t size) {
    whole->requireWithin(offset, size);
    return std::make_shared<SubSource>(std::move(whole), offset, size);
}

SourcePtr joinedSource(std::vector<SourcePtr> parts) {
    std::vector<std::int64_t> starts = {0};
    for (const SourcePtr& part : parts)
        starts.push_back(checkedAdd(starts.back(), part->size()));
    return std::make_shared<JoinedSource>(std::move(parts), std::move(starts));
}

} // namespace loupe
