#pragma once

#include <array>
#include <cstdint>

namespace loupe {

struct Measurement;
enum class TypeClass : std::uint8_t;

/// Something about a tensor that its owner should know, the gravest first.
enum class Concern : std::uint8_t { Nan, Infinity, Undecodable, AllZero, Outlier, UnusedBytes, Tied, Overlapping };

inline constexpr std::array allConcerns = {
    Concern::Nan,     Concern::Infinity,    Concern::Undecodable, Concern::AllZero,
    Concern::Outlier, Concern::UnusedBytes, Concern::Tied,        Concern::Overlapping,
};

enum class Severity : std::uint8_t { None, Note, Warning, Fault };

Severity severityOf(Concern concern);

class Concerns {
public:
    void add(Concern concern) { m_bits |= bit(concern); }
    void add(Concerns other) { m_bits |= other.m_bits; }
    bool has(Concern concern) const { return (m_bits & bit(concern)) != 0; }
    bool hasAll(Concerns other) const { return (m_bits & other.m_bits) == other.m_bits; }
    Severity worst() const;

private:
    static std::uint16_t bit(Concern concern) { return 1U << static_cast<unsigned>(concern); }

    std::uint16_t m_bits = 0;
};

/// Normal noise scores under 7 at any size, and most trained weights under 30.
inline constexpr double alarmingOutlierScore = 50;

/// The concerns that only reading the values reveals.
Concerns concernsOf(const Measurement& measurement, TypeClass typeClass);

} // namespace loupe
