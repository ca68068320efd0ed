#include "engine/workspace/console.h"

#include "engine/formats/tensor_file.h"
#include "engine/script/binding/members.h"
#include "engine/workspace/listing.h"

namespace loupe {
namespace {

constexpr auto imported = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"np", "numpy"}, {"torch", "torch"}, {"F", "torch.nn.functional"}, {"tf", "tfjs"}, {"loupe", "loupe"}});

} // namespace

Console::Console(Engine& engine) : m_engine(&engine) {
    m_interpreter.surroundings().find = [this](std::string_view name) -> std::optional<script::Value> {
        for (const auto& [known, module] : imported)
            if (name == known)
                return script::importModule(module);
        m_openTensors.follow(*m_engine->snapshot());
        return m_openTensors.find(name);
    };
    m_interpreter.surroundings().names = [this] {
        m_openTensors.follow(*m_engine->snapshot());
        std::vector<std::string> names = m_openTensors.names();
        for (const auto& each : imported)
            names.emplace_back(each.first);
        return names;
    };
}

void Console::run(const std::function<std::string()>& source, script::Language language, ConsoleRun& run) {
    using enum ConsoleRun::Passage::Kind;
    const auto sayIfAny = [&](ConsoleRun::Passage::Kind kind, const std::string& text) {
        if (!text.empty())
            run.say(kind, text);
    };
    const script::Listener listener{.print = [&](std::string_view text) { run.say(Printed, text); },
                                    .beforeStatement = [&](const std::string& code) { sayIfAny(Code, code); },
                                    .afterStatement =
                                        [&](const script::StatementReport& report) {
                                            sayIfAny(Value, report.value);
                                            sayIfAny(Memory, report.memory);
                                            publish(run);
                                        }};
    try {
        run.job().throwIfCancelled();
        m_interpreter.run(source(), language, run.job(), listener);
    } catch (const Cancelled&) {
        run.update([](ConsoleRun::News& news) { news.interrupted = true; });
    } catch (const script::ScriptError& error) {
        run.update([&](ConsoleRun::News& news) { news.scriptError = error; });
    } catch (const std::exception& exception) {
        run.update([&](ConsoleRun::News& news) { news.error = asError(exception); });
    }
    publish(run);
    releaseKeptMemory();
}

void Console::deleteVariables(ConsoleRun& run) {
    for (const auto& entry : m_interpreter.variables().entries())
        m_interpreter.variables().removeItem(entry.first);
    m_openTensors = {};
    publish(run);
    releaseKeptMemory();
}

script::Completions Console::complete(std::string_view line, script::Language language) {
    return m_interpreter.complete(line, language);
}

void Console::publish(ConsoleRun& run) {
    const std::vector<NamedTensor> tensors = m_interpreter.tensors();
    const std::uint64_t revisionBefore = m_lastRevision;
    std::map<std::string, Published> published;
    for (const auto& [name, tensor] : tensors) {
        const Look look{tensor.storage()->id(), tensor.storage()->generation(), tensor.type(), tensor.layout(),
                        tensor.isPlain()};
        const auto before = m_published.find(name);
        const bool unchanged = before != m_published.end() && before->second.look == look;
        published.emplace(name, Published{look, unchanged ? before->second.revision : ++m_lastRevision});
    }
    if (m_variablesId && m_lastRevision == revisionBefore && published.size() == m_published.size())
        return;
    m_published = std::move(published);

    const auto file = std::make_shared<TensorFile>();
    std::map<std::uint64_t, std::int64_t> numbers; // A storage keeps its number, and so its colour.
    std::int64_t bytes = 0;
    for (const auto& [name, tensor] : tensors) {
        const auto known = m_storageNumbers.find(tensor.storage()->id());
        const auto [number, isFirst] = numbers.try_emplace(tensor.storage()->id());
        if (isFirst) {
            number->second = known != m_storageNumbers.end() ? known->second : m_storagesNumbered++;
            bytes += tensor.storage()->size();
        }
        TensorEntry& entry = file->tensors.emplace_back(TensorEntry::plain(tensor));
        entry.name = name;
        entry.storage = number->second;
    }
    m_storageNumbers = std::move(numbers);

    const auto listing = std::make_shared<Listing>(listingOf(*file, Job()));
    listing->ofVariables = true;
    listing->bytes = bytes;
    for (TensorInfo& info : listing->tensors)
        info.revision = m_published.at(info.name).revision;
    const FileId id = m_engine->newFileId();
    m_engine->change([&](Snapshot& workspace) {
        if (const auto before = std::exchange(m_variablesId, id))
            workspace.files.erase(*before);
        workspace.files[id] = file;
    });
    run.update([&](ConsoleRun::News& news) { news.variables = {id, listing}; });
}

} // namespace loupe
