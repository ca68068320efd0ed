// Prints the words that the engine has from tables and files, as source that xgettext can read.

#include "engine/lessons/lesson.h"
#include "engine/platform/text.h"
#include "engine/platform/translation.h"
#include "engine/script/binding/binding.h"

int main() {
    using namespace loupe;
    setTranslator([](const std::string& english) {
        fmt::print("translatable({});\n", jsonString(english));
        return english;
    });
    bundledLessons();
    for (const script::Binding& binding : script::bindings().all())
        translated(binding.summary);
}
