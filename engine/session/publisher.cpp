#include "engine/session/publisher.h"

#include "engine/collection/collection.h"
#include "engine/script/binding/tensor_value.h"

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

/// With none of its tensors, which the interface thread would have to free.
ConsoleRun::Shown closing(const CollectionKey& key, std::uint64_t opening) {
    return {0, std::make_shared<const Listing>(Listing{.key = key, .opening = opening})};
}

} // namespace

void Publisher::withdraw(CollectionId& id) {
    m_catalog->remove(std::exchange(id, 0));
}

void Publisher::show(CollectionId& id, const Catalog::Entry& entry, ConsoleRun& run) {
    withdraw(id);
    id = m_catalog->newId();
    m_catalog->add(id, entry, Job());
    run.show({id, entry.listing});
}

void Publisher::adopt(CollectionId id, Catalog::Entry entry) {
    File& file = m_files[entry.listing->key];
    withdraw(file.id);
    file = {id, std::move(entry)};
}

void Publisher::publishValue(const std::optional<NamedTensor>& value, ConsoleRun& run) {
    if (!value) {
        if (m_valueId != 0)
            run.show(closing({CollectionKind::GraphValue}, UINT64_MAX));
        return withdraw(m_valueId);
    }
    const auto file = std::make_shared<Collection>();
    file->key = {CollectionKind::GraphValue};
    TensorEntry entry = TensorEntry::plain(value->tensor);
    entry.name = value->name;
    entry.storage = 0;
    file->add(std::move(entry));
    show(m_valueId, {file, std::make_shared<const Listing>(listingOf(*file, Job()))}, run);
}

std::optional<std::int64_t> Publisher::numberOf(std::uint64_t storage) const {
    const auto found = m_storages.find(storage);
    return found != m_storages.end() ? std::optional(found->second.number) : std::nullopt;
}

void Publisher::withdrawVariables() {
    withdraw(m_variablesId);
}

void Publisher::publish(const script::Interpreter& interpreter, ConsoleRun& run) {
    const script::OpenFiles& open = interpreter.openFiles();
    for (auto shown = m_files.begin(); shown != m_files.end();) {
        if (open.has(shown->first)) {
            ++shown;
            continue;
        }
        withdraw(shown->second.id);
        run.show(closing(shown->first, shown->second.unedited.listing->opening));
        shown = m_files.erase(shown);
    }
    publishVariables(interpreter, run);
    for (const auto& file : open.files())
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
            run.show(closing({CollectionKind::Variables}, 0));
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

    const auto file = std::make_shared<Collection>();
    file->key = {CollectionKind::Variables};
    for (const auto& variable : variables) {
        TensorEntry& entry = file->tensors.emplace_back(TensorEntry::plain(variable.tensor));
        entry.name = variable.name;
        entry.storage = m_storages.at(variable.tensor.storage()->id()).number;
    }
    const auto listing = std::make_shared<Listing>(listingOf(*file, Job()));
    listing->opening = 0;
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
    m_variablesAreShown = true;
    show(m_variablesId, {file, listing}, run);
}

void Publisher::publishFile(script::OpenFile& file, ConsoleRun& run) {
    Edits edits;
    for (const auto& [original, copy] : file.copies())
        if (!copy->sharesBufferWith(*original))
            edits[original] = {copy->id(), copy->generation()};
    const auto known = m_files.find(file.key());
    const bool sameIndex = known != m_files.end() && known->second.unedited.collection == file.index();
    if (sameIndex && known->second.edits == edits)
        return;
    if (!sameIndex) {
        const auto listing = std::make_shared<Listing>(listingOf(*file.index(), Job()));
        for (std::size_t number = 0; const TensorEntry& entry : file.index()->tensors)
            listing->tensors[number++].residency = entry.values ? entry.values->storage()->residency() : Residency();
        adopt(0, {file.index(), listing});
    }

    File& shown = m_files.at(file.key());
    shown.edits = std::move(edits);
    if (shown.edits.empty())
        return show(shown.id, shown.unedited, run);
    const auto edited = std::make_shared<Collection>(*shown.unedited.collection);
    const auto listing = std::make_shared<Listing>(*shown.unedited.listing);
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
    show(shown.id, {edited, listing}, run);
}

} // namespace loupe
