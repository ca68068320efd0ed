#pragma once

#include "engine/collection/key.h"
#include "engine/script/values/journal.h"

#include <map>

namespace loupe {

enum class OpenMode : std::uint8_t;
struct TensorEntry;
struct Collection;

namespace script {

/// A file whose tensors go by their names. They are lazy copies, so that a write never reaches the file's index.
class OpenFile final : public Object {
public:
    /// For each storage of the index that has been used, its lazy copy.
    using Copies = std::map<const Storage*, std::shared_ptr<Storage>>;

    explicit OpenFile(std::shared_ptr<const Collection> index);

    const CollectionKey& key() const { return m_key; }
    std::string name() const { return m_key.name(); }
    const Copies& copies() const { return m_copies; }

    /// Opens the file again if it was released.
    const std::shared_ptr<const Collection>& index();

    /// Lets go of the index, unless a tensor has been used. The history may hold a closed file for long.
    void release();

    /// Those whose names start with `prefix`, by name.
    std::span<const TensorEntry* const> under(std::string_view prefix);

    Value valueOf(const TensorEntry& entry);

    std::string_view typeName() const override { return "file"; }
    std::int64_t ownBytes() const override;
    void declareHeld(ReachableMemory& reachable) const override;

private:
    CollectionKey m_key;
    OpenMode m_mode;
    std::shared_ptr<const Collection> m_index;
    std::vector<const TensorEntry*> m_sorted;
    Copies m_copies;
    bool m_used = false;
};

/// The open files, and the names by which a script reaches their tensors: `tensors["layers.0.weight"]` and
/// `layers[0].weight` look in every file, and `files[1]` or `files["a.pt"]` in one.
class OpenFiles final : public Object {
public:
    using Files = std::vector<std::shared_ptr<OpenFile>>;

    const Files& files() const { return m_files; }

    /// A file that is open already is replaced.
    std::shared_ptr<OpenFile> open(std::shared_ptr<const Collection> index);
    void close(const std::string& address);
    bool has(const CollectionKey& key) const;

    std::optional<Value> find(std::string_view name) const;
    std::vector<std::string> names() const;

    std::string_view typeName() const override { return "files"; }
    void declareHeld(ReachableMemory& reachable) const override;

private:
    Files m_files;
};

/// The first edition did not decode quantized weights.
OpenMode modeToOpen(bool stored);

/// Its tensors by name, as `files[0]` gives them.
Value tensorsOf(std::shared_ptr<OpenFile> file);

} // namespace script
} // namespace loupe
