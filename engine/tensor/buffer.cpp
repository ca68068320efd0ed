#include "engine/tensor/buffer.h"

#include "engine/platform/checked.h"
#include "engine/platform/parallel.h"

namespace loupe {
namespace {

constexpr std::int64_t pageBytes = 64 << 10;

} // namespace

Buffer::Buffer(std::int64_t size, Filling filling) : m_memory(size, filling), m_untouched(filling) {}

Buffer::Buffer(SourcePtr source) : m_source(std::move(source)) {}

std::int64_t Buffer::size() const {
    return m_source ? m_source->size() : std::ssize(m_memory.bytes());
}

Buffer Buffer::duplicate() const {
    if (m_replica && !m_replica->isOnHost({0, size()})) {
        try {
            Buffer copy(size(), Filling::Blank);
            copy.m_untouched.reset();
            copy.m_replica = m_replica->duplicate(m_memory.bytes(), copy.m_memory.bytes());
            return copy;
        } catch (const Declined&) {
            return copyOf({0, size()}, Job());
        }
    }
    if (!m_source)
        return copyOf({0, size()}, Job());
    Buffer copy(m_source);
    copy.m_overlay = m_overlay;
    return copy;
}

Buffer Buffer::copyOf(Range range, const Job& job) const {
    constexpr std::int64_t step = 4 << 20;
    Buffer copy(range.size());
    copy.m_untouched.reset();
    parallelFor(divideRoundingUp(range.size(), step), m_source && m_source->sequential(), [&](std::int64_t number) {
        job.throwIfCancelled();
        const std::int64_t start = number * step;
        read(range.begin + start, copy.m_memory.bytes().subspan(start, std::min(step, range.size() - start)), job);
    });
    return copy;
}

Range Buffer::pageAt(std::int64_t start) const {
    return {start, std::min(start + pageBytes, size())};
}

void Buffer::fetch(Range range, const Job& job) {
    if (m_replica)
        m_replica->fetch(m_memory.bytes(), range, job);
}

const std::shared_ptr<DeviceMemory>& Buffer::send(Range range, DeviceHeap& heap, const Job& job) {
    if (m_replica && &m_replica->memory()->heap() != &heap) {
        fetch({0, size()}, job);
        m_replica = nullptr;
    }
    if (!m_replica) {
        m_replica = std::make_unique<Replica>(heap.allocate(size(), m_untouched.value_or(Filling::Blank)),
                                              Range{0, m_untouched ? 0 : size()});
        m_untouched.reset();
    }
    m_replica->send(m_memory.bytes(), range, job);
    return m_replica->memory();
}

void Buffer::read(std::int64_t offset, Bytes out, const Job& job) const {
    if (m_replica)
        return m_replica->read(m_memory.bytes(), offset, out, job);
    if (!m_source) {
        std::ranges::copy(m_memory.bytes().subspan(offset, out.size()), out.begin());
        return;
    }
    m_source->read(offset, out, job);
    const Range wanted{offset, offset + std::ssize(out)};
    for (auto page = m_overlay.upper_bound(offset - pageBytes); page != m_overlay.end() && page->first < wanted.end;
         ++page) {
        const Range common = wanted.intersected(pageAt(page->first));
        std::ranges::copy(page->second->bytes().subspan(common.begin - page->first, common.size()),
                          out.begin() + (common.begin - offset));
    }
}

void Buffer::write(Range range, const Edit& edit) {
    if (!m_source) {
        m_untouched.reset();
        if (m_replica) {
            fetch(range, Job());
            m_replica->noteWrittenOnHost(range);
        }
        edit(m_memory.bytes().subspan(range.begin, range.size()));
        return;
    }
    const Range pages{range.begin / pageBytes * pageBytes,
                      std::min(divideRoundingUp(range.end, pageBytes) * pageBytes, size())};
    Memory contents(pages.size());
    read(pages.begin, contents.bytes(), Job());
    edit(contents.bytes().subspan(range.begin - pages.begin, range.size()));
    for (std::int64_t start = pages.begin; start < pages.end; start += pageBytes) {
        auto page = std::make_shared<Memory>(pageAt(start).size());
        std::ranges::copy(contents.bytes().subspan(start - pages.begin, page->size()), page->bytes().begin());
        m_overlay[start] = std::move(page);
    }
}

} // namespace loupe
