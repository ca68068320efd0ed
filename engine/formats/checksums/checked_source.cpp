#include "engine/formats/checksums/checked_source.h"

#include "engine/platform/memory.h"
#include "engine/platform/range_set.h"

#include <mutex>

namespace loupe {
namespace {

class CheckedSource final : public Source {
public:
    CheckedSource(SourcePtr source, Crc crc, std::uint32_t expected)
        : Source(source->size()), m_source(std::move(source)), m_crc(crc), m_expected(expected) {}

    void verify(const Job& job) const override {
        constexpr std::int64_t pieceBytes = 256 << 10;
        // A piece that another thread has summed in part is not counted, so what is left of it takes another round.
        while (m_summedBytes < size()) {
            Scratch scratch;
            for (const Range gap : unsummed({0, size()})) {
                for (std::int64_t at = gap.begin; at < gap.end; at += pieceBytes) {
                    job.checkpoint();
                    const Range piece{at, std::min(at + pieceBytes, gap.end)};
                    if (!unsummed(piece).empty())
                        readWithin(at, scratch.take(piece.size()), job);
                }
            }
        }
        requireMatch();
    }

private:
    void readWithin(std::int64_t offset, Bytes out, const Job& job) const override {
        m_source->read(offset, out, job);
        if (m_summedBytes < size())
            for (const Range gap : unsummed({offset, offset + std::ssize(out)}))
                add(gap, out.subspan(gap.begin - offset, gap.size()));
        requireMatch();
    }

    std::vector<Range> unsummed(Range range) const {
        const std::scoped_lock lock(m_mutex);
        return m_summed.gapsIn(range);
    }

    void add(Range range, ByteView bytes) const {
        constexpr std::size_t mostRanges = 1024; // Reading a column would otherwise leave one for each row.
        const std::uint32_t term = crcTerm(m_crc, bytes, size() - range.end);
        const std::scoped_lock lock(m_mutex);
        const bool standsAlone = range.begin > 0 && m_summed.within({range.begin - 1, range.end + 1}).empty();
        if (!m_summed.within(range).empty() || (standsAlone && m_summed.rangeCount() >= mostRanges))
            return;
        m_summed.add(range);
        m_sum ^= term;
        if (m_summedBytes + range.size() == size())
            m_isDamaged = (m_sum ^ crcOfZeros(m_crc, size())) != m_expected;
        m_summedBytes += range.size();
    }

    void requireMatch() const {
        if (m_isDamaged)
            failChecksum();
    }

    SourcePtr m_source;
    Crc m_crc;
    std::uint32_t m_expected;
    mutable std::mutex m_mutex;
    mutable RangeSet m_summed;
    mutable std::uint32_t m_sum = 0;
    mutable std::atomic<std::int64_t> m_summedBytes = 0;
    mutable std::atomic<bool> m_isDamaged = false;
};

} // namespace

SourcePtr checkedSource(SourcePtr source, Crc crc, std::uint32_t expected) {
    return std::make_shared<CheckedSource>(std::move(source), crc, expected);
}

void failChecksum() {
    fail("its bytes have changed since they were saved: their checksum does not match");
}

} // namespace loupe
