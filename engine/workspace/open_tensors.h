#pragma once

#include "engine/script/values/value.h"
#include "engine/workspace/engine.h"

namespace loupe {

/// The tensors of the open files, as the console reaches them. Only for the engine thread.
///
/// `tensors["layers.0.weight"]` and `layers[0].weight` look in every file, and `files[1]` or `files["a.pt"]` in one.
/// Each is a lazy copy, so that a write changes neither the file nor what the window shows of it.
class OpenTensors {
public:
    class File;
    using Files = std::vector<std::shared_ptr<File>>;

    void follow(const Snapshot& snapshot);

    std::optional<script::Value> find(std::string_view name) const;
    std::vector<std::string> names() const;

private:
    Files all() const;

    std::map<FileId, std::shared_ptr<File>> m_files;
};

} // namespace loupe
