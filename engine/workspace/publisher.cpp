#include "engine/workspace/publisher.h"

#include "engine/formats/tensor_file.h"
#include "engine/script/binding/tensor_value.h"
#include "engine/workspace/commands.h"

namespace loupe {
namespace {

TensorInfo::Kind kindOf(const script::TensorValue* value) {
    using enum TensorInfo::Kind;
    if (!value)
        return TypedArray;
    if (value->library() != script::Library::NumPy)
        return value->library() == script::Library::Torch ? Torch : Tfjs;
    return value->isNumpyScalar() ? NumPyScalar : value->state().writeable ? NumPy : ReadOnlyNumPy;
}

TensorInfo::Place placeOf(const Tensor& tensor) {
    using Place = TensorInfo::Place;
    const Job job;
    return tensor.storage()->inMemory()                            ? Place::Memory
           : StorageReader(tensor.storage(), job).uneditedSource() ? Place::File
                                                                   : Place::EditedFile;
}

} // namespace

void Publisher::replace(FileId& id, const std::shared_ptr<const TensorFile>& file) {
    const FileId before = std::exchange(id, file ? m_engine->newFileId() : 0);
    m_engine->change([&](Snapshot& workspace) {
        workspace.files.erase(before);
        if (file)
            workspace.files[id] = file;
    });
}

void Publisher::adopt(FileId id, std::shared_ptr<const TensorFile> index, std::shared_ptr<const Listing> listing) {
    const std::filesystem::path path = index->path;
    if (const auto before = m_files.find(path); before != m_files.end())
        replace(before->second.id, nullptr);
    m_files.insert_or_assign(path, File{id, std::move(index), std::move(listing)});
}

void Publisher::publishValue(const std::optional<NamedTensor>& value, ConsoleRun& run) {
    if (!value) {
        if (m_valueId != 0)
            run.show({0, std::make_shared<Listing>(Listing{.path = command::OpenValue::path, .reading = UINT64_MAX})});
        return replace(m_valueId, nullptr);
    }
    const auto file = std::make_shared<TensorFile>();
    file->path = command::OpenValue::path;
    TensorEntry entry = TensorEntry::plain(value->tensor);
    entry.name = value->name;
    entry.storage = 0;
    file->add(std::move(entry));
    replace(m_valueId, file);
    run.show({m_valueId, std::make_shared<const Listing>(listingOf(*file, Job()))});
}

std::optional<std::int64_t> Publisher::numberOf(std::uint64_t storage) const {
    const auto found = m_storages.find(storage);
    return found != m_storages.end() ? std::optional(found->second.number) : std::nullopt;
}

void Publisher::withdrawVariables() {
    replace(m_variablesId, nullptr);
}

void Publisher::publish(const script::Interpreter& interpreter, ConsoleRun& run) {
    const script::OpenFiles::Files& open = interpreter.openFiles().files();
    for (auto shown = m_files.begin(); shown != m_files.end();) {
        if (std::ranges::count(open, shown->first, &script::OpenFile::path) > 0) {
            ++shown;
            continue;
        }
        replace(shown->second.id, nullptr);
        const Listing& closed = *shown->second.listing; // Not all of it, which the interface thread would have to free.
        run.show({0, std::make_shared<Listing>(Listing{.path = closed.path, .reading = closed.reading})});
        shown = m_files.erase(shown);
    }
    publishVariables(interpreter, run);
    for (const auto& file : open)
        publishFile(*file, run);
}

/// A storage keeps its number, and so its colour, for as long as undo can bring it back.
void Publisher::numberStorages(const std::vector<script::Interpreter::Variable>& variables) {
    constexpr std::size_t few = 100; // Of more, those that are gone are sought only now and then.
    if (m_storages.size() < few || m_storages.size() > 2 * m_storagesAtLastSweep) {
        std::erase_if(m_storages, [&](const auto& each) {
            return each.second.storage.expired() && m_freeNumbers.insert(each.second.number).second;
        });
        m_storagesAtLastSweep = m_storages.size();
    }
    for (const auto& variable : variables) {
        if (m_storages.contains(variable.tensor.storage()->id()))
            continue;
        const std::int64_t number =
            m_freeNumbers.empty() ? std::ssize(m_storages) : m_freeNumbers.extract(m_freeNumbers.begin()).value();
        m_storages[variable.tensor.storage()->id()] = {variable.tensor.storage(), number};
    }
}

void Publisher::publishVariables(const script::Interpreter& interpreter, ConsoleRun& run) {
    const auto variables = interpreter.variablesToShow();
    m_showsVariables = m_showsVariables || !variables.empty();
    if (!m_showsVariables) {
        if (std::exchange(m_variablesAreShown, false))
            run.show({0, std::make_shared<Listing>(Listing{.ofVariables = true})});
        return;
    }
    const std::uint64_t revisionBefore = m_lastRevision;
    std::map<std::string, Variable> published;
    bool anyHasMoved = false;
    for (const auto& [name, tensor, value] : variables) {
        const Storage& storage = *tensor.storage();
        const Look look{storage.id(),    storage.bufferId(), storage.generation(), tensor.type(),
                        tensor.layout(), tensor.isPlain(),   kindOf(value)};
        const auto before = m_variables.find(name);
        const bool unchanged = before != m_variables.end() && before->second.look == look;
        anyHasMoved = anyHasMoved || (unchanged && before->second.residency != storage.residency());
        published.emplace(name,
                          Variable{look, unchanged ? before->second.revision : ++m_lastRevision, storage.residency()});
    }
    if (m_variablesId != 0 && !anyHasMoved && m_lastRevision == revisionBefore &&
        published.size() == m_variables.size())
        return;
    m_variables = std::move(published);
    numberStorages(variables);

    const auto file = std::make_shared<TensorFile>();
    for (const auto& variable : variables) {
        TensorEntry& entry = file->tensors.emplace_back(TensorEntry::plain(variable.tensor));
        entry.name = variable.name;
        entry.storage = m_storages.at(variable.tensor.storage()->id()).number;
    }
    const auto listing = std::make_shared<Listing>(listingOf(*file, Job()));
    listing->ofVariables = true;
    listing->reading = 0;
    std::map<std::uint64_t, std::int64_t> buffers;
    for (std::size_t number = 0; TensorInfo & info : listing->tensors) {
        const Tensor& tensor = variables[number++].tensor;
        const Storage& storage = *tensor.storage();
        const auto [buffer, isFirst] = buffers.try_emplace(storage.bufferId(), info.storage);
        listing->bytes += isFirst ? storage.size() : 0;
        info.buffer = buffer->second;
        info.place = placeOf(tensor);
        info.residency = storage.residency();
        info.kind = m_variables.at(info.name).look.kind;
        info.revision = m_variables.at(info.name).revision;
    }
    replace(m_variablesId, file);
    m_variablesAreShown = true;
    run.show({m_variablesId, listing});
}

void Publisher::publishFile(script::OpenFile& file, ConsoleRun& run) {
    Edits edits;
    for (const auto& [original, copy] : file.copies())
        if (!copy->sharesBufferWith(*original))
            edits[original] = {copy->id(), copy->generation()};
    const auto known = m_files.find(file.path());
    const bool sameIndex = known != m_files.end() && known->second.index == file.index();
    if (sameIndex && known->second.edits == edits)
        return;
    if (!sameIndex) {
        const auto listing = std::make_shared<Listing>(listingOf(*file.index(), Job()));
        for (std::size_t number = 0; const TensorEntry& entry : file.index()->tensors)
            listing->tensors[number++].residency = entry.values ? entry.values->storage()->residency() : Residency();
        adopt(0, file.index(), listing);
    }

    File& shown = m_files.at(file.path());
    shown.edits = std::move(edits);
    if (shown.edits.empty()) {
        replace(shown.id, shown.index);
        return run.show({shown.id, shown.listing});
    }
    const auto edited = std::make_shared<TensorFile>(*shown.index);
    const auto listing = std::make_shared<Listing>(*shown.listing);
    for (std::size_t number = 0; TensorEntry & entry : edited->tensors) {
        TensorInfo& info = listing->tensors[number++];
        if (!entry.values || !shown.edits.contains(entry.values->storage().get()))
            continue;
        const std::shared_ptr<Storage>& copy = file.copies().at(entry.values->storage().get());
        if (entry.stored && entry.isPlain())
            entry.stored = entry.stored->movedTo(copy);
        entry.values = entry.values->movedTo(copy);
        info.place = TensorInfo::Place::EditedFile;
        info.revision = ++m_lastRevision;
    }
    replace(shown.id, edited);
    run.show({shown.id, listing});
}

} // namespace loupe
