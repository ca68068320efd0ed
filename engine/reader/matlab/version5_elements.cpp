#include "engine/reader/matlab/version5_elements.h"

#include "engine/formats/archive/inflater.h"
#include "engine/formats/checksums/checked_source.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/memory.h"

// The structures are those of chapter 1 of MathWorks's MAT-File Format.
namespace loupe::matlab {
namespace {

constexpr std::int64_t headerBytes = 128;
constexpr std::int64_t tagBytes = 8;

constexpr std::int64_t compressedType = 15;

constexpr std::int64_t complexFlag = 0x800;

/// The type of element that each class has in memory. MATLAB may store it as a narrower one.
constexpr auto elementOfClass = std::to_array<std::int64_t>({-1, -1, -1, -1, -1, -1, 9, 7, 1, 2, 3, 4, 5, 6, 12, 13});

constexpr std::int64_t uint8Class = 9;
constexpr std::int64_t opaqueClass = 17;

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

    /// Reads only its start. An object has no size before its name.
    Variable describe(std::int64_t position) {
        const Tag array = tagAt(position);
        if (array.data.empty())
            return {};
        const Tag flags = tagAt(array.data.begin);
        const std::int64_t word = wordAt(flags.data.begin);
        const std::int64_t kind = word & 0xff;
        const bool isObject = kind == opaqueClass;
        const Tag name = tagAt(isObject ? flags.next : tagAt(flags.next).next);
        limits::requireNameBytes(name.data.size());
        Variable variable{.isObject = isObject, .isBytes = kind == uint8Class};
        for (std::int64_t at = name.data.begin; at < name.data.end; at += 4)
            for (const std::byte character : bytesAt(at))
                variable.name += static_cast<char>(character);
        variable.name.resize(name.data.size());
        if (!m_inflater && !m_isBigEndian && kind < std::ssize(elementOfClass) && (word & complexFlag) == 0 &&
            name.next + tagBytes <= array.data.end)
            if (const Tag real = tagAt(name.next);
                real.type == elementOfClass.at(kind) && real.data.end <= array.data.end)
                variable.values = subSource(m_source, real.data.begin, real.data.size());
        return variable;
    }

private:
    static void require(bool holds) {
        if (!holds)
            fail("it is damaged: a variable does not have the parts that it lists");
    }

    std::array<std::byte, 4> bytesAt(std::int64_t position) {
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
        return word;
    }

    std::int64_t wordAt(std::int64_t position) {
        std::array<std::byte, 4> word = bytesAt(position);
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

void CompressedVariable::verify(const Job& job) {
    if (m_isVerified)
        return;
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
    constexpr std::int64_t pieceBytes = 256 << 10;
    Scratch forOutput;
    const Bytes output = forOutput.take(pieceBytes);
    std::string input;
    std::int64_t consumed = 0;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        job.throwIfCancelled();
        if (stream.avail_in == 0) {
            input = m_stream->readText({consumed, std::min(consumed + pieceBytes, m_stream->size())}, job);
            consumed += std::ssize(input);
            stream.next_in = reinterpret_cast<Bytef*>(input.data());
            stream.avail_in = static_cast<uInt>(input.size());
        }
        stream.next_out = reinterpret_cast<Bytef*>(output.data());
        stream.avail_out = pieceBytes;
        status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR) // Some versions of MATLAB end the stream without a checksum.
            break;
        if (status != Z_OK && status != Z_STREAM_END)
            failChecksum();
    }
    m_isVerified = true;
}

std::vector<Variable> variablesIn(const Input& input) {
    constexpr std::int64_t zlibHeaderBytes = 2;
    const SourcePtr& source = input.source();
    Elements file(source, false, input);
    std::vector<Variable> variables;
    for (std::int64_t at = headerBytes; at < source->size(); limits::requireTensorCount(std::ssize(variables))) {
        const auto [type, data, next] = file.tagAt(at);
        source->requireWithin(data.begin, data.size());
        if (type == compressedType) {
            const SourcePtr deflated = subSource(source, data.begin + zlibHeaderBytes, data.size() - zlibHeaderBytes);
            variables.push_back(Elements(deflated, true, input).describe(0));
            variables.back().compressed =
                std::make_shared<CompressedVariable>(subSource(source, data.begin, data.size()));
        } else {
            variables.push_back(file.describe(at));
        }
        at = data.end;
    }
    return variables;
}

} // namespace loupe::matlab
