#pragma once

#include "engine/analysis/search.h"
#include "engine/analysis/tile.h"
#include "engine/health/scan.h"
#include "engine/health/siblings.h"
#include "engine/kernel/device_info.h"
#include "engine/script/completions.h"
#include "engine/tensor/sharing.h"
#include "engine/workspace/commands.h"
#include "engine/workspace/comparison.h"
#include "engine/workspace/console_run.h"
#include "engine/workspace/conversion.h"
#include "engine/workspace/ids.h"
#include "engine/workspace/listing.h"
#include "engine/workspace/storage_scene.h"
#include "engine/workspace/ticket.h"

#include <mutex>

namespace loupe {

class Console;
class Engine;

/// Measurements on their way from a scan to the interface, which collects them at its own pace.
class ScanResults {
public:
    using Batch = std::vector<std::pair<std::size_t, Measurement>>;

    void put(std::size_t tensor, Measurement measurement);
    Batch take();

private:
    std::mutex m_mutex;
    Batch m_batch;
};

/// Another view of a tensor's storage.
struct Relative {
    std::size_t tensor;
    Relation relation;
};

/// All that the interface can ask of the engine. It deals in ids and plain values, and no call waits.
/// Each query first and last makes sure that its file has not changed.
class Session {
public:
    /// How much memory undo and redo may hold, beside what the variables do.
    static constexpr std::int64_t historyBudget = 500'000'000;

    /// `deliver` has a function run on the interface thread, later. It is called from other threads.
    explicit Session(std::function<void(std::function<void()>)> deliver, int threads = 0);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    static std::vector<std::string_view> knownExtensions();

    /// It opens the Vulkan drivers, so it is for compute().
    static kernel::DeviceList listDevices(const Job& job);

    FileId newFileId();

    /// Whatever becomes of this, drop its ticket and then close the id when the file is no longer wanted.
    Ticket open(FileId file, const std::string& path, Reply<std::shared_ptr<const Listing>> reply);
    void close(FileId file);

    /// Fails with FileChanged, or is done.
    Ticket checkUnchanged(FileId file, Reply<std::monostate> reply);

    Ticket scan(FileId file, std::vector<std::uint32_t> tensors, int histogramBins,
                std::shared_ptr<ScanResults> results, Reply<std::monostate> reply);

    Ticket siblingFindings(FileId file, std::vector<double> scales, Reply<SiblingFindings> reply);

    Ticket statistics(TensorId tensor, ComplexPart part, Reply<Statistics> reply);
    Ticket histogram(TensorId tensor, ComplexPart part, double low, double high, int bins, Reply<Histogram> reply);
    Ticket quantiles(TensorId tensor, ComplexPart part, std::vector<double> fractions,
                     Reply<std::vector<double>> reply);
    Ticket relatives(TensorId tensor, std::size_t most, Reply<std::vector<Relative>> reply);
    Ticket findNext(TensorId tensor, Sought sought, std::optional<Index> after, Reply<std::optional<Index>> reply);

    /// One tile for each slicing, as for the channels of an image.
    Ticket tiles(TensorId tensor, std::vector<Slicing> slicings, ComplexPart part, TileArea area,
                 Reply<std::vector<Tile>> reply);
    Ticket elements(TensorId tensor, Slicing slicing, Range rows, Range columns, Reply<std::vector<Element>> reply);

    Ticket storageScene(FileId file, std::shared_ptr<const Listing> listing, StorageScene::Request request,
                        Reply<StorageScene> reply);
    Ticket storedParts(FileId file, std::vector<StoredPart> parts, Reply<std::vector<std::vector<Element>>> reply);

    /// What writing to that tensor does to each of the others.
    Ticket connections(TensorId written, std::shared_ptr<const Listing> listing, std::vector<std::size_t> others,
                       Reply<std::vector<Connection>> reply);

    /// Of a model, or of the run whose values a file holds.
    Ticket graph(FileId file, Reply<std::shared_ptr<const graph::Graph>> reply);

    /// See writeCompactCopy, whose remark is the result.
    Ticket saveCompactCopy(const std::string& original, const std::string& copy, Reply<std::string> reply);

    /// See convert().
    Ticket save(FileId file, Conversion conversion, const std::string& path, Reply<Converted> reply);

    struct Side {
        FileId file;
        std::optional<std::size_t> tensor; ///< Or else all of them.
    };

    /// Only pairs the names. Run the result through compute().
    Ticket pair(Side a, Side b, Comparison::Options options, Reply<std::shared_ptr<Comparison>> reply);

    /// As open(), for Comparison::viewOf.
    Ticket openPair(FileId file, std::shared_ptr<const Comparison> comparison, std::size_t pair,
                    Reply<std::shared_ptr<const Listing>> reply);

    struct RawPreview {
        Shape shape;
        std::vector<Element> firstValues;
    };

    /// What a file would be as raw bytes, or why that does not fit it.
    Ticket previewRaw(std::string path, std::string dtype, std::string shape, std::int64_t offset, bool bigEndian,
                      Reply<RawPreview> reply);

    // These go in order. `run` hears what happens, errors included, and cancelling its job interrupts.
    Ticket command(Command command, std::shared_ptr<ConsoleRun> run, Reply<std::monostate> reply);
    Ticket complete(std::string line, script::Language language, Reply<script::Completions> reply);

    /// Runs work of the interface's own, such as sorting or colouring, off its thread. It must capture values only.
    template <typename Result>
    Ticket compute(Priority priority, std::function<Result(const Job&)> work, Reply<Result> reply) {
        return start(
            priority,
            [work = std::move(work), done = std::move(reply.done)](const Job& job) -> std::function<void()> {
                return [done, result = std::make_shared<Result>(work(job))] { done(std::move(*result)); };
            },
            std::move(reply.failed));
    }

    /// Lets go of something that is slow to free, off the interface thread.
    void discard(std::shared_ptr<const void> garbage);

    /// Whether every query has been answered or dropped.
    bool idle() const;

private:
    Ticket start(Priority priority, std::function<std::function<void()>(const Job&)> work,
                 std::function<void(const Error&)> failed);

    template <typename Result, typename Work>
    Ticket withFile(Priority priority, FileId file, Work work, Reply<Result> reply);

    template <typename Result, typename Work>
    Ticket withTensor(Priority priority, TensorId tensor, Work work, Reply<Result> reply);

    Ticket add(FileId file, std::function<TensorFile(const Job&)> make, Reply<std::shared_ptr<const Listing>> reply);
    Ticket withConsole(std::function<void(Console&)> work, Reply<std::monostate> reply);

    std::unique_ptr<Console> m_console; ///< First, so that it outlives the engine thread.
    std::unique_ptr<Engine> m_engine;
};

} // namespace loupe
