#include "engine/formats/python/latin1_source.h"

#include "engine/formats/byte_cursor.h"
#include "engine/tensor/sources/decoded_source.h"

#include <mutex>
#include <vector>

namespace loupe::python {
namespace {

class Latin1Source : public DecodedSource {
public:
    Latin1Source(SourcePtr utf8, std::int64_t size) : DecodedSource(size), m_utf8(std::move(utf8)) {}

    bool sequential() const override { return true; }

private:
    void decode(std::int64_t offset, Bytes out, const Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        const std::size_t wanted = offset / pieceBytes;
        ByteCursor cursor(m_utf8, job);
        for (std::size_t piece = std::min(wanted, m_pieceStarts.size() - 1); piece <= wanted; ++piece) {
            cursor.seek(m_pieceStarts[piece]);
            const std::int64_t count = piece < wanted ? pieceBytes : std::ssize(out);
            for (std::int64_t position = 0; position < count; ++position) {
                const auto lead = cursor.number<std::uint8_t>();
                const int value = lead < 0x80 ? lead : lead << 6 | (cursor.number<std::uint8_t>() & 0x3f);
                if (piece == wanted)
                    out[position] = static_cast<std::byte>(value & 0xff);
            }
            if (piece + 1 == m_pieceStarts.size())
                m_pieceStarts.push_back(cursor.position());
        }
    }

    SourcePtr m_utf8;
    mutable std::mutex m_mutex;
    mutable std::vector<std::int64_t> m_pieceStarts{0};
};

} // namespace

SourcePtr latin1Source(SourcePtr utf8, std::int64_t size) {
    utf8->requireWithin(0, size);
    return std::make_shared<Latin1Source>(std::move(utf8), size);
}

} // namespace loupe::python
