#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace loupe {

/// What paired two tensors, in the order in which they are tried.
enum class Match : std::uint8_t { None, Exact, Prefix, Gguf, Rule, Lone };

/// Puts `to` wherever a name of A has `from`, or in front of it if `from` is empty.
struct NameRule {
    std::string from;
    std::string to;

    /// From "FROM=TO".
    static NameRule parse(std::string_view text);
};

struct Pairing {
    std::optional<std::size_t> a;
    std::optional<std::size_t> b;
    Match match = Match::None;
};

/// One for each name of A, in order, and then one for each name of B that is left over.
std::vector<Pairing> matchNames(std::span<const std::string_view> a, std::span<const std::string_view> b,
                                std::span<const NameRule> rules);

} // namespace loupe
