#include "engine/workspace/session.h"

#include "engine/analysis/walk.h"
#include "engine/formats/registry.h"
#include "engine/platform/file.h"
#include "engine/platform/paths.h"
#include "engine/workspace/engine.h"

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
    : m_engine(std::make_unique<Engine>(std::move(deliver), threads)) {}

Session::~Session() = default;

std::vector<std::string_view> Session::knownExtensions() {
    return loupe::knownExtensions();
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
            fail("the file is not open");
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
        entry.file->requireUnchanged();
        job.expect(static_cast<double>(elementsToWalk(*entry.values)));
        Result result = work(*entry.values, job);
        entry.file->requireUnchanged();
        return result;
    };
    return withFile(priority, tensor.file, run, std::move(reply));
}

Ticket Session::open(FileId file, const std::string& path, Reply<std::shared_ptr<const Listing>> reply) {
    const auto run = [engine = m_engine.get(), file, path](const Job& job) {
        const auto index = std::make_shared<const TensorFile>(openTensorFile(pathFromUtf8(path), job));
        auto listing = std::make_shared<const Listing>(listingOf(*index, job));
        // Checked on the engine thread, so that the file is added before its close() or not at all.
        const auto add = [&](Snapshot& workspace) {
            job.throwIfCancelled();
            workspace.files[file] = index;
        };
        engine->change(add).get();
        return listing;
    };
    return compute<std::shared_ptr<const Listing>>(Priority::Visible, run, std::move(reply));
}

void Session::close(FileId file) {
    m_engine->change([file](Snapshot& workspace) { workspace.files.erase(file); });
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
        loupe::scan(entries, histogramBins, job, [&](std::size_t entry, const Measurement& measurement) {
            results->put(tensors[entry], measurement);
        });
        index.requireUnchanged();
        return std::monostate();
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

} // namespace loupe
