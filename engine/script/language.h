#pragma once

#include "engine/platform/error.h"
#include "engine/platform/paths.h"

namespace loupe::script {

/// Where the console's behaviour has changed, a step that was stored replays as it ran. Each value is the version of
/// the workspace format that brought the change.
enum class Edition : std::uint8_t {
    /// torch.load drops requires_grad, mmap_mode has no effect, and a model's inputs come from NumPy's random numbers.
    First = 1,
    Latest = 2,
};

enum class Language : std::uint8_t { Python, JavaScript };

inline Language languageOf(const std::filesystem::path& script) {
    return extensionOf(script) == ".js" || extensionOf(script) == ".mjs" ? Language::JavaScript : Language::Python;
}

/// Both count from 1, and columns count characters.
struct Position {
    int line = 1;
    int column = 1;
};

/// An error at a place in a script.
class ScriptError : public Error {
public:
    ScriptError(const Error& cause, Position position, std::string sourceLine = {})
        : Error(cause), m_position(position), m_sourceLine(std::make_shared<const std::string>(std::move(sourceLine))) {
    }

    Position position() const { return m_position; }

    /// The text of that line, which may be in a function that an earlier script defined.
    const std::string& sourceLine() const { return *m_sourceLine; }

private:
    Position m_position;
    std::shared_ptr<const std::string> m_sourceLine; ///< Shared, so that copying the error cannot throw.
};

} // namespace loupe::script
