#include "engine/collection/selection.h"
#include "engine/platform/os/os.h"
#include "engine/platform/text.h"

#include <unordered_map>

namespace loupe {

std::vector<const TensorEntry*> selectTensors(const Collection& file, const std::vector<std::string>& patterns,
                                              std::string_view advice) {
    const std::vector<TensorEntry>& tensors = file.tensors;
    std::unordered_map<std::string_view, std::size_t> byName;
    for (std::size_t number = 0; number < tensors.size() && !patterns.empty(); ++number)
        byName.emplace(tensors[number].name, number);

    std::vector<bool> chosen(tensors.size(), patterns.empty());
    for (const std::string& pattern : patterns) {
        if (const auto exact = byName.find(pattern); exact != byName.end()) {
            chosen[exact->second] = true;
            continue;
        }
        bool matched = false;
        for (std::size_t number = 0; number < tensors.size(); ++number)
            if (os::matchesGlob(pattern, tensors[number].name))
                chosen[number] = matched = true;
        if (!matched)
            fail("no tensor is named or matches {}{}", quote(pattern), advice);
    }

    std::vector<const TensorEntry*> selection;
    for (std::size_t number = 0; number < tensors.size(); ++number)
        if (chosen[number])
            selection.push_back(&tensors[number]);
    return selection;
}

} // namespace loupe
