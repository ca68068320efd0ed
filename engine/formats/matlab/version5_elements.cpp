#include "engine/formats/matlab/version5_elements.h"

#include "engine/formats/archive/inflater.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/memory.h"

// The structures are those of chapter 1 of MathWorks's MAT-File Format.
namespace loupe::matlab {
namespace {

constexpr std::int64_t headerBytes = 128;
constexpr std::int64_t tagBytes = 8;

constexpr std::int64_t arrayType = 14;
constexpr std::int64_t compressedType = 15;

constexpr std::int64_t cellClass = 1;
constexpr std::int64_t structClass = 2;
constexpr std::int64_t textClass = 4;
constexpr std::int64_t sparseClass = 5;
constexpr std::int64_t functionClass = 16;

/// Reads forwards, and inflates only as far as it is asked to.
class Elements {
public:
    struct Tag {
        std::int64_t type;
        Range data;
        std::int64_t next;
    };

    Elements(SourcePtr source, bool isCompressed, const Input& input)
        : m_source(std::move(source)), m_isBigEndian(input.head()[headerBytes - 1] == 'I'), m_job(&input.job()) {
        if (isCompressed)
            m_inflater.emplace();
    }

    /// An element of up to four bytes may lie within its tag.
    Tag tagAt(std::int64_t position) {
        const std::int64_t first = wordAt(position);
        if (const std::int64_t size = first >> 16; size > 0)
            return {first & 0xffff, {position + 4, position + 4 + size}, position + tagBytes};
        const std::int64_t begin = position + tagBytes;
        const std::int64_t size = wordAt(position + 4);
        return {first, {begin, begin + size}, begin + divideRoundingUp(size, 8) * 8};
    }

    /// Gives where it ends.
    std::int64_t checkArray(std::int64_t position, int depth) {
        m_job->throwIfCancelled();
        limits::requireNesting(depth);
        const Tag array = tagAt(position);
        if (array.data.empty())
            return array.data.end;
        require(array.type == arrayType);
        const Tag flags = tagAt(array.data.begin);
        const std::int64_t kind = wordAt(flags.data.begin) & 0xff;
        if (kind == cellClass || kind == structClass || kind == functionClass)
            checkMembers(kind == structClass, {flags.next, array.data.end}, depth);
        else if (kind == textClass || kind == sparseClass)
            checkParts(kind == textClass ? 3 : 6, {flags.next, array.data.end});
        return array.data.end;
    }

private:
    /// Its size, its name and its lists of values, which matio reads whole.
    void checkParts(int most, Range rest) {
        for (; most > 0 && rest.size() >= tagBytes; --most) {
            const Tag part = tagAt(rest.begin);
            require(part.data.size() <= m_source->size() * (m_inflater ? Inflater::bestRatio : 1));
            rest.begin = part.next;
        }
    }

    void checkMembers(bool hasFields, Range rest, int depth) {
        const Tag size = tagAt(rest.begin);
        limits::requireRank(size.data.size() / 4);
        std::int64_t members = 1;
        for (std::int64_t at = size.data.begin; at + 4 <= std::min(size.data.end, size.next); at += 4)
            members = checkedMultiply(members, wordAt(at));
        rest.begin = tagAt(size.next).next; // Past its name.
        if (hasFields) {
            const Tag width = tagAt(rest.begin);
            const std::int64_t nameBytes = wordAt(width.data.begin);
            const Tag names = tagAt(width.next);
            require(names.data.end <= rest.end);
            members = checkedMultiply(members, nameBytes > 0 ? names.data.size() / nameBytes : 0);
            rest.begin = names.next;
        }
        for (; members > 0; --members) {
            require(!rest.empty());
            rest.begin = checkArray(rest.begin, depth + 1);
        }
    }

    static void require(bool holds) {
        if (!holds)
            fail("it is damaged: a variable does not have the parts that it lists");
    }

    std::int64_t wordAt(std::int64_t position) {
        std::array<std::byte, 4> word = {};
        if (m_inflater) {
            require(position >= m_inflater->produced());
            for (Scratch skipped; m_inflater->produced() < position; m_job->throwIfCancelled())
                m_inflater->fill(*m_source,
                                 skipped.take(std::min<std::int64_t>(position - m_inflater->produced(), 1 << 18)),
                                 *m_job);
            m_inflater->fill(*m_source, word, *m_job);
        } else {
            m_source->read(position, word, *m_job);
        }
        if (m_isBigEndian)
            std::ranges::reverse(word);
        return load<std::uint32_t>(word.data());
    }

    SourcePtr m_source;
    bool m_isBigEndian;
    const Job* m_job;
    std::optional<Inflater> m_inflater;
};

} // namespace

std::int64_t countVariables(const Input& input) {
    constexpr std::int64_t zlibHeaderBytes = 2;
    const SourcePtr& source = input.source();
    Elements file(source, false, input);
    std::int64_t count = 0;
    for (std::int64_t at = headerBytes; at < source->size(); limits::requireTensorCount(++count)) {
        const auto [type, data, next] = file.tagAt(at);
        source->requireWithin(data.begin, data.size());
        if (type == compressedType)
            Elements(subSource(source, data.begin + zlibHeaderBytes, data.size() - zlibHeaderBytes), true, input)
                .checkArray(0, 0);
        else
            file.checkArray(at, 0);
        at = data.end;
    }
    return count;
}

} // namespace loupe::matlab
