#include "engine/platform/translation.h"

#include <atomic>

namespace loupe {
namespace {

std::atomic<Translator> current = nullptr;

} // namespace

void setTranslator(Translator translator) {
    current = translator;
}

std::string translated(std::string_view english) {
    const Translator translator = current;
    return translator && !english.empty() ? translator(std::string(english)) : std::string(english);
}

std::string phraseOf(fmt::string_view english, fmt::format_args arguments) {
    try {
        return fmt::vformat(translated({english.data(), english.size()}), arguments);
    } catch (const fmt::format_error&) {
        return fmt::vformat(english, arguments);
    }
}

} // namespace loupe
