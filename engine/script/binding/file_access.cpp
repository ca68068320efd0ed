#include "engine/script/binding/file_access.h"

#include "engine/formats/registry.h"
#include "engine/platform/paths.h"

namespace loupe::script {

std::filesystem::path FileAccess::locate(const std::string& name) {
    return pathFromUtf8(name);
}

std::shared_ptr<const Collection> FileAccess::read(const std::string& name, OpenMode mode, const Job& job) {
    return std::make_shared<const Collection>(openTensorFile(locate(name), job, mode));
}

} // namespace loupe::script
