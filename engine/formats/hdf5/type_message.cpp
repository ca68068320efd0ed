#include "engine/formats/hdf5/type_message.h"

#include "engine/platform/checked.h"
#include "engine/platform/limits.h"

#include <H5public.h>

#include <vector>

// See IV.A.2.d of the HDF5 File Format Specification.
namespace loupe::hdf5 {
namespace {

enum class Class : std::uint8_t {
    Integer,
    Float,
    Time,
    String,
    Bits,
    Opaque,
    Compound,
    Reference,
    Enumeration,
    Varying,
    Array,
    Complex,
};

constexpr std::int64_t widestNumber = 64; // The library makes room for an element of whatever size is claimed.
constexpr std::int64_t newestVersion = 5;
constexpr std::int64_t newestOfLibrary = H5_VERSION_GE(2, 0, 0) ? 5 : H5_VERSION_GE(1, 12, 0) ? 4 : 3;

class TypeReader {
public:
    TypeReader(Record& record, const Fields& file, int depth)
        : m_record(record), m_file(file), m_depth(depth), m_first(record.number(1)), m_flags(record.number(3)),
          m_size(record.number(4)) {}

    StoredType read() {
        m_record.require(version() >= 1 && version() <= newestVersion && m_size > 0);
        if (version() > newestOfLibrary)
            fail("it has a type that needs a later HDF5 library than {}.{}", H5_VERS_MAJOR, H5_VERS_MINOR);
        m_record.require(propertiesFit());
        return {m_size, m_listItemSize};
    }

private:
    std::int64_t version() const { return m_first >> 4; }
    std::int64_t memberCount() const { return m_flags & 0xffff; }
    std::int64_t innerSize() { return readType(m_record, m_file, m_depth + 1).size; }
    void skipName() { m_record.skipName(version() < 3 ? 8 : 1); }

    /// A first bit and a count of bits, each in that many bytes.
    Range bitField(std::int64_t bytes) {
        const std::int64_t first = m_record.number(bytes);
        const Range bits{first, first + m_record.number(bytes)};
        m_record.require(!bits.empty() && bits.end <= 8 * m_size);
        return bits;
    }

    bool propertiesFit() {
        switch (static_cast<Class>(m_first & 15)) {
        case Class::Integer:
        case Class::Bits: bitField(2); return m_size <= widestNumber;
        case Class::Float: return floatFits() && m_size <= widestNumber;
        case Class::Time: return m_record.number(2) <= 8 * m_size;
        case Class::String: return true;
        case Class::Opaque: m_record.take(m_flags & 0xff); return true;
        case Class::Compound: return membersFit();
        case Class::Reference: return m_size >= m_file.addressBytes;
        case Class::Enumeration: return enumerationFits();
        case Class::Varying:
            m_listItemSize = innerSize();
            return (m_flags & 15) < 2 && m_size == 8 + m_file.addressBytes;
        case Class::Array: return arrayFits();
        case Class::Complex: return version() >= 5 && m_size == 2 * innerSize();
        }
        return false;
    }

    bool floatFits() {
        bitField(2);
        const Range exponent = bitField(1);
        bitField(1);
        m_record.take(4);
        const bool hasOrder = version() < 3 || (m_flags & 0x41) != 0x40;
        const bool isNormalised = (m_flags >> 4 & 3) != 3;
        return hasOrder && isNormalised && exponent.size() < 64 && (m_flags >> 8 & 0xff) < 8 * m_size;
    }

    /// Of `stored` lengths, of which the first `rank` count.
    std::int64_t elementCount(std::int64_t rank, std::int64_t stored) {
        std::int64_t count = 1;
        for (std::int64_t axis = 0; axis < stored; ++axis)
            if (const std::int64_t length = m_record.number(4); axis < rank)
                count = m_record.product(count, length);
        m_record.require(rank <= stored && count > 0);
        return count;
    }

    bool membersFit() {
        const auto sizeBits = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(m_size)));
        std::vector<Range> members(memberCount());
        for (Range& member : members) {
            skipName();
            member.begin = m_record.number(version() < 3 ? 4 : divideRoundingUp(sizeBits, 8));
            const std::int64_t count = version() == 1 ? elementCount(m_record.part(12).number(1), 4) : 1;
            member.end = member.begin + m_record.product(count, innerSize());
        }
        std::ranges::sort(members, {}, &Range::begin);
        const auto overlap = [](Range first, Range second) { return first.end > second.begin; };
        return !members.empty() && members.back().end <= m_size &&
               std::ranges::adjacent_find(members, overlap) == members.end();
    }

    bool enumerationFits() {
        const bool isOfIntegers = static_cast<Class>(Record(m_record).number(1) & 15) == Class::Integer;
        const std::int64_t valueSize = innerSize();
        for (std::int64_t number = 0; number < memberCount(); ++number)
            skipName();
        m_record.take(memberCount() * valueSize);
        return isOfIntegers && valueSize == m_size;
    }

    bool arrayFits() {
        const std::int64_t rank = m_record.part(version() < 3 ? 4 : 1).number(1);
        const std::int64_t count = elementCount(rank, rank);
        m_record.take(version() < 3 ? 4 * rank : 0);
        return rank > 0 && rank <= 32 && m_record.product(count, innerSize()) == m_size;
    }

    Record& m_record;
    const Fields& m_file;
    int m_depth;
    std::int64_t m_first; ///< The version and the class.
    std::int64_t m_flags;
    std::int64_t m_size;
    std::int64_t m_listItemSize = 0;
};

} // namespace

StoredType readType(Record& record, const Fields& file, int depth) {
    limits::requireNesting(depth);
    return TypeReader(record, file, depth).read();
}

} // namespace loupe::hdf5
