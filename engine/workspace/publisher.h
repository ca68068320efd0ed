#pragma once

#include "engine/script/binding/open_files.h"
#include "engine/script/interpreter.h"
#include "engine/workspace/console_run.h"
#include "engine/workspace/engine.h"
#include "engine/workspace/listing.h"

#include <set>

namespace loupe {

/// Puts the console's variables and open files in the engine's snapshot, and tells the interface which have changed.
/// Only for the engine thread.
class Publisher {
public:
    explicit Publisher(Engine& engine) : m_engine(&engine) {}

    /// The variables are not shown until one holds a tensor, or until this is called.
    void showVariables(bool shown) { m_showsVariables = shown; }

    void publish(const script::Interpreter& interpreter, ConsoleRun& run);

    /// In place of the one before, if any.
    void publishValue(const std::optional<NamedTensor>& value, ConsoleRun& run);
    /// Empty unless a variable has held that storage.
    std::optional<std::int64_t> numberOf(std::uint64_t storage) const;

    /// A file that the interface has opened, and shows already.
    void adopt(FileId id, std::shared_ptr<const TensorFile> index, std::shared_ptr<const Listing> listing);

    /// Lets go of the variables until they are next published, so that a replay does not need their memory twice.
    void withdrawVariables();

private:
    /// What a variable showed when it was last published. It keeps no memory alive.
    struct Look {
        std::uint64_t storage;
        std::uint64_t buffer;
        std::uint64_t generation;
        DType type;
        Layout layout;
        bool plain;
        TensorInfo::Kind kind;

        bool operator==(const Look&) const = default;
    };

    struct Variable {
        Look look;
        std::uint64_t revision;
        Residency residency;
    };

    struct Numbered {
        std::weak_ptr<Storage> storage;
        std::int64_t number;
    };

    /// For each storage of the index that has been written to, the id and generation of its copy.
    using Edits = std::map<const Storage*, std::pair<std::uint64_t, std::uint64_t>>;

    struct File {
        FileId id;
        std::shared_ptr<const TensorFile> index;
        std::shared_ptr<const Listing> listing; ///< Without the edits.
        Edits edits = {};
    };

    void publishVariables(const script::Interpreter& interpreter, ConsoleRun& run);
    void numberStorages(const std::vector<script::Interpreter::Variable>& variables);
    void publishFile(script::OpenFile& file, ConsoleRun& run);

    /// Takes `id` out of the snapshot, and gives it that of `file`, unless that is null.
    void replace(FileId& id, const std::shared_ptr<const TensorFile>& file);

    Engine* m_engine;
    bool m_showsVariables = false;
    bool m_variablesAreShown = false;
    FileId m_variablesId = 0;
    FileId m_valueId = 0;
    std::map<std::string, Variable> m_variables;
    std::map<std::uint64_t, Numbered> m_storages;
    std::set<std::int64_t> m_freeNumbers;
    std::size_t m_storagesAtLastSweep = 0;
    std::map<std::filesystem::path, File> m_files;
    std::uint64_t m_lastRevision = std::uint64_t{1} << 32; ///< Beyond those that a listing starts with.
};

} // namespace loupe
