#include "app/cli/lessons.h"

#include "engine/lessons/lesson.h"
#include "engine/platform/text.h"

#include <utility>

namespace loupe::cli {

void listLessons(bool json, Output& out) {
    if (!json) {
        for (const auto& lesson : bundledLessons())
            out.print("{}\n", lesson->name);
        return;
    }
    out.write("{\"lessons\": [");
    for (std::string_view separator; const auto& lesson : bundledLessons())
        out.print("{}\n{{\"name\": {}, \"title\": {}, \"library\": {}}}", std::exchange(separator, ","),
                  jsonString(lesson->name), jsonString(lesson->title), jsonString(lesson->library));
    out.write("\n]}\n");
}

} // namespace loupe::cli
