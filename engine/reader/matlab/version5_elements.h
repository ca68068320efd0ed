#pragma once

#include "engine/formats/format.h"

namespace loupe::matlab {

/// matio stops inflating at the last value, and so never comes to the checksum.
class CompressedVariable {
public:
    explicit CompressedVariable(SourcePtr stream) : m_stream(std::move(stream)) {}

    /// Inflates all of it, once, and throws unless its checksum matches.
    void verify(const Job& job);

private:
    SourcePtr m_stream;
    bool m_isVerified = false;
};

struct Variable {
    std::string name; ///< matio gives none for an object, or if it is marked as UTF-8.
    bool isObject = false;
    bool isBytes = false;
    std::shared_ptr<CompressedVariable> compressed;
    SourcePtr values; ///< If it is an array of real numbers that lie in the file just as they would in memory.
};

/// Throws if the file is cut short, which matio would take for one with fewer variables.
std::vector<Variable> variablesIn(const Input& input);

} // namespace loupe::matlab
