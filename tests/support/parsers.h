#pragma once

#include <filesystem>
#include <string_view>

/// All that reads what a user brings, for the test of damage and the fuzzer.
namespace loupe::testing {

/// Has the parser `file`, `pickle`, `python`, `javascript`, `workspace` or `lesson` read the bytes, and does all that
/// the window would then do unasked. If it needs them in a file, that is `place`.
/// Returns the refusal, if any. Any other exception would reach a user in a library's words, so it is let through.
std::string parse(std::string_view parser, std::string_view bytes, const std::filesystem::path& place);

} // namespace loupe::testing
