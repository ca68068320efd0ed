#include "engine/workspace/session.h"

#include "engine/analysis/walk.h"
#include "engine/formats/registry.h"
#include "engine/model/run.h"
#include "engine/platform/file.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/workspace/compact_copy.h"
#include "engine/workspace/console.h"

#include <utility>

namespace loupe {

void ScanResults::put(std::size_t tensor, Measurement measurement) {
    const std::scoped_lock lock(m_mutex);
    m_batch.emplace_back(tensor, std::move(measurement));
}

ScanResults::Batch ScanResults::take() {
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_batch, {});
}

Session::Session(std::function<void(std::function<void()>)> deliver, int threads)
    : m_engine(std::make_unique<Engine>(std::move(deliver), threads)) {
    m_console = std::make_unique<Console>(*m_engine, historyBudget);
}

Session::~Session() = default;

std::vector<std::string_view> Session::knownExtensions() {
    return loupe::knownExtensions();
}

kernel::DeviceList Session::listDevices(const Job& /*job*/) {
    return ops::listDevices();
}

FileId Session::newFileId() {
    return m_engine->newFileId();
}

bool Session::idle() const {
    return m_engine->idle();
}

Ticket Session::start(Priority priority, std::function<std::function<void()>(const Job&)> work,
                      std::function<void(const Error&)> failed) {
    return m_engine->query(priority, std::move(work), std::move(failed));
}

template <typename Result, typename Work>
Ticket Session::withFile(Priority priority, FileId file, Work work, Reply<Result> reply) {
    const auto run = [engine = m_engine.get(), file, work = std::move(work)](const Job& job) -> Result {
        const std::shared_ptr<const Snapshot> snapshot = engine->snapshot();
        const auto found = snapshot->files.find(file);
        if (found == snapshot->files.end())
            throw Cancelled(); // It was closed, or these variables have been replaced.
        return work(*found->second, job);
    };
    return compute<Result>(priority, run, std::move(reply));
}

template <typename Result, typename Work>
Ticket Session::withTensor(Priority priority, TensorId tensor, Work work, Reply<Result> reply) {
    const auto run = [tensor, work = std::move(work)](const TensorFile& file, const Job& job) {
        const TensorEntry& entry = file.tensors.at(tensor.number);
        if (!entry.values)
            fail("{}", entry.unsupported);
        const auto requireUnchanged = [&] { entry.file ? entry.file->requireUnchanged() : void(); };
        requireUnchanged();
        job.expect(static_cast<double>(elementsToWalk(*entry.values)));
        Result result = work(*entry.values, job);
        requireUnchanged();
        return result;
    };
    return withFile(priority, tensor.file, run, std::move(reply));
}

Ticket Session::open(FileId file, const std::string& path, Reply<std::shared_ptr<const Listing>> reply) {
    return add(file, [path](const Job& job) { return openTensorFile(pathFromUtf8(path), job); }, std::move(reply));
}

Ticket Session::openPair(FileId file, std::shared_ptr<const Comparison> comparison, std::size_t pair,
                         Reply<std::shared_ptr<const Listing>> reply) {
    const auto make = [comparison = std::move(comparison), pair](const Job&) { return comparison->viewOf(pair); };
    return add(file, make, std::move(reply));
}

Ticket Session::add(FileId file, std::function<TensorFile(const Job&)> make,
                    Reply<std::shared_ptr<const Listing>> reply) {
    const auto run = [engine = m_engine.get(), file, make = std::move(make)](const Job& job) {
        const auto index = std::make_shared<const TensorFile>(make(job));
        auto listing = std::make_shared<const Listing>(listingOf(*index, job));
        // Checked within the change, so that the file is added before its close() or not at all.
        const auto insert = [&](Snapshot& workspace) {
            job.throwIfCancelled();
            workspace.files[file] = index;
        };
        engine->change(insert);
        return listing;
    };
    return compute<std::shared_ptr<const Listing>>(Priority::Visible, run, std::move(reply));
}

void Session::close(FileId file) {
    discard(m_engine->change([file](Snapshot& workspace) { workspace.files.erase(file); }));
}

void Session::discard(std::shared_ptr<const void> garbage) {
    if (garbage)
        m_engine->discard(std::move(garbage));
}

Ticket Session::checkUnchanged(FileId file, Reply<std::monostate> reply) {
    const auto run = [](const TensorFile& index, const Job&) {
        index.requireUnchanged();
        return std::monostate();
    };
    return withFile(Priority::Background, file, run, std::move(reply));
}

Ticket Session::scan(FileId file, std::vector<std::uint32_t> tensors, int histogramBins,
                     std::shared_ptr<ScanResults> results, Reply<std::monostate> reply) {
    const auto run = [tensors = std::move(tensors), histogramBins,
                      results = std::move(results)](const TensorFile& index, const Job& job) {
        std::vector<const TensorEntry*> entries;
        entries.reserve(tensors.size());
        for (const std::uint32_t number : tensors)
            entries.push_back(&index.tensors.at(number));
        index.requireUnchanged();
        loupe::scan(
            index, entries, {.histogramBins = histogramBins, .examines = true}, job,
            [&](std::size_t entry, const Measurement& measurement) { results->put(tensors[entry], measurement); });
        index.requireUnchanged();
        return std::monostate();
    };
    return withFile(Priority::Background, file, run, std::move(reply));
}

Ticket Session::siblingFindings(FileId file, std::vector<double> scales, Reply<SiblingFindings> reply) {
    const auto run = [scales = std::move(scales)](const TensorFile& index, const Job& job) {
        SiblingFindings findings = findingsAmongSiblings(index, scales, job);
        index.requireUnchanged();
        return findings;
    };
    return withFile(Priority::Background, file, run, std::move(reply));
}

Ticket Session::statistics(TensorId tensor, ComplexPart part, Reply<Statistics> reply) {
    const auto run = [=](const Tensor& values, const Job& job) { return loupe::statistics(values, part, job); };
    return withTensor(Priority::Detail, tensor, run, std::move(reply));
}

Ticket Session::histogram(TensorId tensor, ComplexPart part, double low, double high, int bins,
                          Reply<Histogram> reply) {
    const auto run = [=](const Tensor& values, const Job& job) {
        return loupe::histogram(values, part, low, high, bins, job);
    };
    return withTensor(Priority::Detail, tensor, run, std::move(reply));
}

Ticket Session::quantiles(TensorId tensor, ComplexPart part, std::vector<double> fractions,
                          Reply<std::vector<double>> reply) {
    const auto run = [part, fractions = std::move(fractions)](const Tensor& values, const Job& job) {
        return loupe::quantiles(values, part, fractions, job);
    };
    return withTensor(Priority::Detail, tensor, run, std::move(reply));
}

Ticket Session::relatives(TensorId tensor, std::size_t most, Reply<std::vector<Relative>> reply) {
    const auto run = [=](const TensorFile& file, const Job& job) {
        const TensorEntry& own = file.tensors.at(tensor.number);
        std::vector<Relative> found;
        for (std::size_t number = 0; number < file.tensors.size() && found.size() < most; ++number) {
            job.throwIfCancelled();
            const TensorEntry& other = file.tensors[number];
            if (number != tensor.number && own.storage >= 0 && other.storage == own.storage)
                found.push_back({number, relation(*own.inStorage(), *other.inStorage())});
        }
        return found;
    };
    return withFile(Priority::Detail, tensor.file, run, std::move(reply));
}

Ticket Session::findNext(TensorId tensor, Sought sought, std::optional<Index> after,
                         Reply<std::optional<Index>> reply) {
    const auto run = [sought = std::move(sought), after = std::move(after)](const Tensor& values, const Job& job) {
        return loupe::findNext(values, sought, after, job);
    };
    return withTensor(Priority::Visible, tensor, run, std::move(reply));
}

Ticket Session::tiles(TensorId tensor, std::vector<Slicing> slicings, ComplexPart part, TileArea area,
                      Reply<std::vector<Tile>> reply) {
    const auto run = [slicings = std::move(slicings), part, area](const Tensor& values, const Job& job) {
        job.expect(area.elements() * static_cast<double>(slicings.size()));
        std::vector<Tile> result;
        result.reserve(slicings.size());
        for (const Slicing& slicing : slicings)
            result.push_back(shrinkToTile(values, slicing, part, area, job));
        return result;
    };
    return withTensor(Priority::Visible, tensor, run, std::move(reply));
}

Ticket Session::elements(TensorId tensor, Slicing slicing, Range rows, Range columns,
                         Reply<std::vector<Element>> reply) {
    const auto run = [slicing = std::move(slicing), rows, columns](const Tensor& values, const Job& job) {
        return elementsIn(values, slicing, rows, columns, job);
    };
    return withTensor(Priority::Visible, tensor, run, std::move(reply));
}

Ticket Session::storageScene(FileId file, std::shared_ptr<const Listing> listing, StorageScene::Request request,
                             Reply<StorageScene> reply) {
    const auto run = [listing = std::move(listing), request = std::move(request)](const TensorFile& index,
                                                                                  const Job& job) {
        return storageSceneOf(index, *listing, request, job);
    };
    return withFile(Priority::Visible, file, run, std::move(reply));
}

Ticket Session::storedParts(FileId file, std::vector<StoredPart> parts,
                            Reply<std::vector<std::vector<Element>>> reply) {
    const auto run = [parts = std::move(parts)](const TensorFile& index, const Job& job) {
        return readStoredParts(index, parts, job);
    };
    return withFile(Priority::Visible, file, run, std::move(reply));
}

Ticket Session::connections(TensorId written, std::shared_ptr<const Listing> listing, std::vector<std::size_t> others,
                            Reply<std::vector<Connection>> reply) {
    const auto run = [written, listing = std::move(listing), others = std::move(others)](const TensorFile& index,
                                                                                         const Job& job) {
        std::vector<Connection> found;
        for (const std::size_t other : others) {
            job.throwIfCancelled();
            found.push_back(connectionOf(index, *listing, written.number, other));
        }
        return found;
    };
    return withFile(Priority::Visible, written.file, run, std::move(reply));
}

Ticket Session::graph(FileId file, Reply<std::shared_ptr<const graph::Graph>> reply) {
    const auto run = [](const TensorFile& index, const Job& job) {
        return std::make_shared<const graph::Graph>(index.graph ? model::measuredGraphOf(index, job)
                                                                : model::outlineOf(index, job));
    };
    return withFile(Priority::Visible, file, run, std::move(reply));
}

Ticket Session::saveCompactCopy(const std::string& original, const std::string& copy, Reply<std::string> reply) {
    const auto run = [=](const Job& job) { return writeCompactCopy(pathFromUtf8(original), pathFromUtf8(copy), job); };
    return compute<std::string>(Priority::Background, run, std::move(reply));
}

Ticket Session::save(FileId file, Conversion conversion, const std::string& path, Reply<Converted> reply) {
    const auto run = [engine = m_engine.get(), file, conversion = std::move(conversion), path](const Job& job) {
        const std::shared_ptr<const Snapshot> snapshot = engine->snapshot();
        if (!snapshot->files.contains(file))
            fail("{}: the tensors were closed or changed before they could be saved", printable(path));
        try {
            return convert(*snapshot->files.at(file), conversion, pathFromUtf8(path), job);
        } catch (const Cancelled&) {
            job.throwIfCancelled();
            fail("{}: a statement wrote to a tensor while it was being saved", printable(path));
        }
    };
    return compute<Converted>(Priority::Background, run, std::move(reply));
}

Ticket Session::pair(Side a, Side b, Comparison::Options options, Reply<std::shared_ptr<Comparison>> reply) {
    const auto run = [engine = m_engine.get(), a, b, options = std::move(options)](const Job&) {
        const std::shared_ptr<const Snapshot> snapshot = engine->snapshot();
        if (!snapshot->files.contains(a.file) || !snapshot->files.contains(b.file))
            throw Cancelled();
        return std::make_shared<Comparison>(Comparison::Side{snapshot->files.at(a.file), a.tensor},
                                            Comparison::Side{snapshot->files.at(b.file), b.tensor}, options);
    };
    return compute<std::shared_ptr<Comparison>>(Priority::Visible, run, std::move(reply));
}

Ticket Session::previewRaw(std::string path, std::string dtype, std::string shape, std::int64_t offset, bool bigEndian,
                           Reply<RawPreview> reply) {
    const auto run = [path = std::move(path), dtype = std::move(dtype), shape = std::move(shape), offset,
                      bigEndian](const Job& job) {
        const TensorFile file = openTensorFile(pathFromUtf8(path), job, Reading::RawBytes);
        const Tensor view =
            rawView(*file.tensors.front().inStorage(), {dtype, parseRawShape(shape), offset, bigEndian});
        const Layout first = Layout::rowMajor({std::min<std::int64_t>(view.count(), 5)}, view.type().size(), offset);
        return RawPreview{view.shape(), TensorReader(view, job).elements(first)};
    };
    return compute<RawPreview>(Priority::Visible, run, std::move(reply));
}

Ticket Session::withConsole(std::function<void(Console&)> work, Reply<std::monostate> reply) {
    return m_engine->inOrder(
        [console = m_console.get(), work = std::move(work), done = std::move(reply.done)](const Job&) {
            work(*console);
            return [done] { done({}); };
        },
        std::move(reply.failed));
}

Ticket Session::command(Command command, std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply) {
    if (auto* opened = std::get_if<command::NoteOpened>(&command)) // Now, since it may be closed before its turn.
        opened->index = m_engine->snapshot()->files.at(opened->id);
    return withConsole(
        [command = std::move(command), run = std::move(run)](Console& console) { console.perform(command, *run); },
        std::move(reply));
}

Ticket Session::complete(std::string line, script::Language language, Reply<script::Completions> reply) {
    const auto found = std::make_shared<script::Completions>();
    return withConsole(
        [found, line = std::move(line), language](Console& console) { *found = console.complete(line, language); },
        {[found, done = std::move(reply.done)](std::monostate) { done(std::move(*found)); }, std::move(reply.failed)});
}

} // namespace loupe
