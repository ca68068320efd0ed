#include "engine/formats/checksums/crc.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/formats/checksums/crc.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// zlib's CRC would take several times as long as the scan that it is to vouch for, and it has only one polynomial.
HWY_BEFORE_NAMESPACE();
namespace loupe::HWY_NAMESPACE {
namespace {

/// Folds whole blocks, with carry-less products, into one that leaves the same remainder. Returns the bytes it took.
std::size_t foldBlocks([[maybe_unused]] ByteView bytes, [[maybe_unused]] const std::array<std::uint64_t, 2>& factors,
                       [[maybe_unused]] std::array<std::uint64_t, 16>& folded) {
#if HWY_TARGET == HWY_SCALAR
    return 0;
#else
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::Full128<std::uint64_t> d;
    const hn::Full128<std::uint8_t> dBytes;
    const auto factor = hn::LoadU(d, factors.data());
    std::array<hn::Vec<decltype(d)>, 8> lanes;
    lanes.fill(hn::Zero(d));
    const std::size_t taken = bytes.size() - bytes.size() % sizeof folded;
    const auto* next = reinterpret_cast<const std::uint8_t*>(bytes.data());
    for (const std::uint8_t* const end = next + taken; next != end;)
        for (auto& lane : lanes) {
            lane = hn::Xor(hn::Xor(hn::CLMulLower(lane, factor), hn::CLMulUpper(lane, factor)),
                           hn::BitCast(d, hn::LoadU(dBytes, next)));
            next += 16;
        }
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
        hn::StoreU(lanes[lane], d, &folded[2 * lane]);
    return taken;
#endif
}

} // namespace
} // namespace loupe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe {
namespace {

HWY_EXPORT(foldBlocks);

/// Arithmetic modulo a polynomial over two digits, in which the highest bit stands for x⁰.
class Modulus {
public:
    explicit constexpr Modulus(Crc crc) : m_polynomial(static_cast<std::uint32_t>(crc)) {
        for (std::uint32_t byte = 0; byte < m_timesByte.size(); ++byte)
            m_timesByte[byte] = product(byte, one >> 8);
        m_bytePowers[0] = one >> 8;
        for (std::size_t bit = 1; bit < m_bytePowers.size(); ++bit)
            m_bytePowers[bit] = product(m_bytePowers[bit - 1], m_bytePowers[bit - 1]);
        // Each half of a lane moves on by a block. A product of reflected numbers comes out one bit short.
        m_foldingFactors = {std::uint64_t{shifted(one, blockBytes + 4)} << 1,
                            std::uint64_t{shifted(one, blockBytes - 4)} << 1};
    }

    /// As if that many zero bytes followed.
    constexpr std::uint32_t shifted(std::uint32_t remainder, std::int64_t bytes) const {
        for (std::size_t bit = 0; bytes > 0; bytes /= 2, ++bit)
            if (bytes % 2 == 1)
                remainder = product(remainder, m_bytePowers[bit]);
        return remainder;
    }

    std::uint32_t remainderOf(ByteView bytes) const {
        std::array<std::uint64_t, blockBytes / 8> folded = {};
        const std::size_t taken = HWY_DYNAMIC_DISPATCH(foldBlocks)(bytes, m_foldingFactors, folded);
        return extended(taken > 0 ? extended(0, std::as_bytes(std::span(folded))) : 0, bytes.subspan(taken));
    }

private:
    static constexpr std::uint32_t one = 0x8000'0000;
    static constexpr std::int64_t blockBytes = 128;

    constexpr std::uint32_t product(std::uint32_t a, std::uint32_t b) const {
        std::uint32_t sum = 0;
        for (; a != 0; a <<= 1) {
            sum ^= (a & one) != 0 ? b : 0;
            b = b >> 1 ^ (b % 2 == 1 ? m_polynomial : 0);
        }
        return sum;
    }

    std::uint32_t extended(std::uint32_t remainder, ByteView bytes) const {
        for (const std::byte byte : bytes)
            remainder = remainder >> 8 ^ m_timesByte[(remainder ^ std::to_integer<std::uint32_t>(byte)) & 0xff];
        return remainder;
    }

    std::uint32_t m_polynomial;
    std::array<std::uint32_t, 256> m_timesByte = {};
    std::array<std::uint32_t, 63> m_bytePowers = {}; ///< x to the power of 8, 16, 32…
    std::array<std::uint64_t, 2> m_foldingFactors = {};
};

const Modulus& modulusOf(Crc crc) {
    static const Modulus zip(Crc::Zip);
    static const Modulus castagnoli(Crc::Castagnoli);
    return crc == Crc::Zip ? zip : castagnoli;
}

} // namespace

std::uint32_t crcTerm(Crc crc, ByteView bytes, std::int64_t following) {
    return modulusOf(crc).shifted(modulusOf(crc).remainderOf(bytes), following);
}

std::uint32_t crcOfZeros(Crc crc, std::int64_t size) {
    return ~modulusOf(crc).shifted(0xffff'ffff, size);
}

} // namespace loupe
#endif
