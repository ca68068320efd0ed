#pragma once

#include "engine/catalog/catalog.h"
#include "engine/catalog/listing.h"
#include "engine/script/binding/open_files.h"
#include "engine/script/interpreter.h"
#include "engine/session/console_run.h"

#include <set>

namespace loupe {

/// Puts the console's variables and open files in the catalog, and tells the interface which have changed.
/// Only for the engine thread.
class Publisher {
public:
    explicit Publisher(Catalog& catalog) : m_catalog(&catalog) {}

    /// The variables are not shown until one holds a tensor, or until this is called.
    void showVariables(bool shown) { m_showsVariables = shown; }

    void publish(const script::Interpreter& interpreter, ConsoleRun& run);

    /// In place of the one before, if any.
    void publishValue(const std::optional<NamedTensor>& value, ConsoleRun& run);
    /// Empty unless a variable has held that storage.
    std::optional<std::int64_t> numberOf(std::uint64_t storage) const;

    /// A file that the interface has opened, and shows already.
    void adopt(CollectionId id, Catalog::Entry entry);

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

    /// What was last published of one of the script's files.
    struct File {
        CollectionId id = 0;
        Catalog::Entry unedited;
        Edits edits = {};
    };

    void publishVariables(const script::Interpreter& interpreter, ConsoleRun& run);
    void numberStorages(const std::vector<script::Interpreter::Variable>& variables);
    void publishFile(script::OpenFile& file, ConsoleRun& run);

    /// Takes `id` out of the catalog, and makes it 0.
    void withdraw(CollectionId& id);
    /// Puts `entry` in the catalog in place of `id`, which becomes its id, and tells the interface.
    void show(CollectionId& id, const Catalog::Entry& entry, ConsoleRun& run);

    Catalog* m_catalog;
    bool m_showsVariables = false;
    bool m_variablesAreShown = false;
    CollectionId m_variablesId = 0;
    CollectionId m_valueId = 0;
    std::map<std::string, Variable> m_variables;
    std::map<std::uint64_t, Numbered> m_storages;
    std::set<std::int64_t> m_freeNumbers;
    std::size_t m_storagesAtLastSweep = 0;
    std::map<CollectionKey, File> m_files;
    std::uint64_t m_lastRevision = std::uint64_t{1} << 32; ///< Beyond those that a listing starts with.
};

} // namespace loupe
