#pragma once

#include "engine/formats/format.h"

#include <mutex>

namespace loupe::matlab {

/// matio stops inflating at the last value, and so never comes to the checksum. Thread-safe.
class CompressedVariable {
public:
    explicit CompressedVariable(SourcePtr stream) : m_stream(std::move(stream)) {}

    /// Inflates all of it, once, and throws unless its checksum matches.
    void verify(const Job& job);

private:
    SourcePtr m_stream;
    std::mutex m_mutex;
    bool m_isVerified = false;
};

struct Variable {
    std::string name; ///< matio gives none for an object, or if it is marked as UTF-8.
    bool isObject = false;
    std::shared_ptr<CompressedVariable> compressed;
};

/// Throws for what matio would take on trust: a file that is cut short, which it takes for one with fewer variables,
/// and an array that lists more members or bytes than it has, for all of which it would make room.
std::vector<Variable> variablesIn(const Input& input);

} // namespace loupe::matlab
