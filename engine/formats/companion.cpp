#include "engine/formats/companion.h"

#include "engine/formats/foreign_files.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe {

std::shared_ptr<const File> openCompanion(const std::filesystem::path& model, std::string_view location) try {
    const std::filesystem::path path = companionPath(model, location);
    if (std::error_code problem; !std::filesystem::is_regular_file(path, problem))
        fail("it is missing; that file must lie beside the model");
    const auto file = std::make_shared<const File>(path);
    const std::string head = fileSource(file)->readText({0, std::min<std::int64_t>(file->size(), 64)}, Job());
    if (const std::string placeholder = describePlaceholder(head); !placeholder.empty())
        fail("{}", placeholder);
    return file;
} catch (const Error& error) {
    throw error.in(quote(location));
}

} // namespace loupe
