#include "engine/script/binding/suggestion.h"

#include "engine/platform/translation.h"

#include <algorithm>
#include <numeric>

namespace loupe::script {
namespace {

/// Libraries differ in how they join words: arg_max, argMax, argmax.
std::string folded(std::string_view name) {
    std::string plain;
    for (const char letter : name)
        if (letter != '_')
            plain += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return plain;
}

/// In insertions, deletions, replacements and swaps of neighbours.
std::size_t distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

} // namespace

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known) {
    constexpr std::size_t longestCompared = 64;
    const std::string wanted = folded(unknown.substr(0, longestCompared));
    std::size_t best = (wanted.size() + 1) / 3 + 1;
    std::string nearest;
    for (const std::string& name : known) {
        if (const std::size_t apart = distance(wanted, folded(name.substr(0, longestCompared)));
            apart < best && name != unknown) {
            best = apart;
            nearest = name;
        }
    }
    return nearest.empty() ? "" : phrase("; did you mean '{}'?", nearest);
}

} // namespace loupe::script
