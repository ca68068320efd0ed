// The libFuzzer targets. run.py says which one a process runs, and where an input is put.

#include "engine/formats/registry.h"
#include "engine/formats/writers/encoders.h"
#include "engine/model/run.h"
#include "engine/platform/file.h"
#include "engine/script/binding/file_access.h"
#include "engine/script/interpreter.h"
#include "engine/workspace/engine_thread.h"
#include "engine/workspace/lesson.h"
#include "engine/workspace/listing.h"
#include "engine/workspace/scan.h"
#include "engine/workspace/workspace_file.h"

#include <tbb/global_control.h>

#include <chrono>
#include <fstream>

using namespace loupe;
using namespace std::chrono_literals;

namespace {

std::filesystem::path place() {
    return std::getenv("LOUPE_FUZZ_FILE");
}

std::filesystem::path saved(std::string_view bytes) {
    std::ofstream(place(), std::ios::binary) << bytes;
    return place();
}

/// Work may be long, but it must be possible to cancel. So only work without checkpoints counts as a hang.
Job briefJob() {
    return Job([end = std::chrono::steady_clock::now() + 100ms](const Job&) {
        if (std::chrono::steady_clock::now() > end)
            throw Cancelled();
    });
}

/// All that the window does with a file unasked.
void lookAt(const std::filesystem::path& path) {
    const Job job = briefJob();
    const TensorFile file = openTensorFile(path, job);
    listingOf(file, job);
    std::vector<const TensorEntry*> entries;
    entries.reserve(file.tensors.size());
    for (const TensorEntry& entry : file.tensors)
        entries.push_back(&entry);
    scan(entries, 16, job, [](std::size_t, const Measurement&) {});
    if (file.model)
        model::outlineOf(file, job);
}

/// Inside a sound archive, since few changes to a whole one would reach its pickle.
void fuzzPickle(std::string_view pickle) {
    std::vector<ZipMember> members;
    members.push_back({"a/data.pkl", Content(std::string(pickle))});
    for (int key = 0; key < 12; ++key)
        members.push_back({fmt::format("a/data/{}", key), Content(std::string(480, static_cast<char>(key)))});
    NewFile file(place());
    writeZip(file, std::move(members));
    file.commit();
    lookAt(place());
    openTensorFile(place(), briefJob(), Reading::Structure);
}

struct ConfinedFiles final : script::FileAccess {
    std::filesystem::path locate(const std::string&) override { return place(); }
};

void fuzzScript(std::string_view source, script::Language language) {
    script::Interpreter interpreter(1);
    interpreter.importLibraries();
    interpreter.useBackend({ops::BackendChoice::Kind::Cpu}, true);
    interpreter.setFileAccess(std::make_shared<ConfinedFiles>());
    const Job job = briefJob();
    const script::Listener listener{[](std::string_view) {}, [](const script::StatementReport&) {}};
    for (const script::Passage& passage : script::Passage::split(source, language)) {
        script::Changes changes;
        interpreter.run(passage, job, listener, &changes);
    }
}

void fuzzWorkspace(std::string_view text) {
    writeWorkspace(place(), readWorkspace(saved(text)));
    try {
        readWorkspace(place());
    } catch (const Error& error) {
        throw std::logic_error(fmt::format("what was written cannot be read: {}", error.what()));
    }
}

const std::map<std::string_view, void (*)(std::string_view)> targets = {
    {"file", [](std::string_view bytes) { lookAt(saved(bytes)); }},
    {"pickle", fuzzPickle},
    {"python", [](std::string_view text) { fuzzScript(text, script::Language::Python); }},
    {"javascript", [](std::string_view text) { fuzzScript(text, script::Language::JavaScript); }},
    {"workspace", fuzzWorkspace},
    {"lesson", [](std::string_view text) { parseLesson(text, "fuzzed"); }},
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const tbb::global_control oneThread(tbb::global_control::max_allowed_parallelism, 1);
    static const auto target = targets.at(std::getenv("LOUPE_FUZZ_TARGET"));
    static EngineThread thread;
    thread
        .post([=] {
            // Any other exception would reach a user in a library's words, so it is a finding.
            try {
                target({data, size});
            } catch (const Error&) {     // NOLINT(bugprone-empty-catch)
            } catch (const Cancelled&) { // NOLINT(bugprone-empty-catch)
            }
        })
        .get();
    return 0;
}
