#include "engine/session/console.h"

#include "engine/collection/collection.h"
#include "engine/history/backend_comparison.h"
#include "engine/history/console_graph.h"
#include "engine/history/recompute.h"
#include "engine/history/workspace_file.h"
#include "engine/lessons/examine.h"
#include "engine/platform/os/os.h"
#include "engine/platform/text.h"
#include "engine/script/binding/members.h"
#include "engine/script/script_file.h"

namespace loupe {
namespace {

using Mode = History::Mode;
using script::Language;
using script::ParsedCode;

void reportFailure(ConsoleRun& run, const std::function<void()>& work) {
    try {
        work();
    } catch (const Cancelled&) {
        run.update([](ConsoleRun::News& news) { news.interrupted = true; });
    } catch (const script::ScriptError& error) {
        run.update([&](ConsoleRun::News& news) { news.scriptError = error; });
    } catch (const std::exception& exception) {
        run.update([&](ConsoleRun::News& news) { news.error = asError(exception); });
    }
}

} // namespace

void Console::Pace::time(const std::function<void()>& work) {
    const Clock::time_point start = Clock::now();
    work();
    m_due = Clock::now() + std::max<Clock::duration>(shortestPause, 20 * (Clock::now() - start));
}

Console::Console(Catalog& catalog, std::int64_t historyBudget)
    : m_publisher(catalog), m_history(historyBudget, [this] { m_publisher.withdrawVariables(); }) {}

void Console::perform(const Command& command, ConsoleRun& run) {
    const bool onlyLooks = std::holds_alternative<command::OpenValue>(command) ||
                           std::holds_alternative<command::FindFault>(command) ||
                           std::holds_alternative<command::CompareBackends>(command);
    const bool catchesUp = std::holds_alternative<command::CatchUp>(command);
    m_graphPace = m_variablesPace = {};
    reportFailure(run, [&] {
        run.job().throwIfCancelled();
        if (!onlyLooks && !catchesUp)
            m_publisher.publishValue(std::nullopt, run);
        std::visit([&](const auto& each) { carryOut(each, run); }, command);
    });
    StepFiles& files = m_history.files();
    files.allows = nullptr;
    files.opened = nullptr;
    run.update([&](ConsoleRun::News& news) {
        news.trouble = std::exchange(files.trouble, std::nullopt);
        news.withheld = std::exchange(files.withheld, {});
    });
    reportFailure(run, [&] {
        if (const auto* code = std::get_if<command::Run>(&command); code && code->isTyped && hasManyVariables()) {
            run.update([](ConsoleRun::News& news) { news.needsCatchUp = true; });
            return publishHistory(run);
        }
        publish(run);
        if (!onlyLooks)
            publishGraph(run);
    });
    if (!catchesUp)
        m_history.interpreter().backends().rest();
    releaseKeptMemory();
}

bool Console::hasManyVariables() {
    constexpr std::int64_t few = 64;
    return m_history.interpreter().variables().length() > few;
}

void Console::publishHistory(ConsoleRun& run) {
    run.update([&](ConsoleRun::News& news) {
        HistoryNews& history = news.history ? *news.history : news.history.emplace(HistoryNews());
        m_history.report(history);
        history.waiting = waitingSteps();
        news.backend = m_history.interpreter().backend();
    });
}

void Console::publish(ConsoleRun& run) {
    publishHistory(run);
    m_publisher.publish(m_history.interpreter(), run);
}

void Console::publishGraph(ConsoleRun& run) {
    auto graph = std::make_shared<const graph::Graph>(
        graphOf(m_history, [&](std::uint64_t storage) { return m_publisher.numberOf(storage); }));
    run.update([&](ConsoleRun::News& news) {
        news.graph = std::move(graph);
        news.figures = m_history.figures();
    });
}

script::Completions Console::complete(std::string_view line, Language language) {
    return m_history.interpreter().complete(line, language);
}

std::size_t Console::waitingSteps() const {
    return m_obstacle ? std::min(m_destination, m_history.size()) - std::min(m_destination, m_history.position()) : 0;
}

void Console::runScript(std::string_view source, Language language, ConsoleRun& run, bool keepsUndoneSteps) {
    for (const ParsedCode& passage : ParsedCode::split(source, language)) {
        const std::size_t waiting = waitingSteps();
        const auto keepWaiting = [&] { m_destination = waiting > 0 ? m_history.position() + waiting : 0; };
        try {
            m_history.append(passage, Mode::Asked, run.job(), &run,
                             keepsUndoneSteps || waiting > 0 ? History::Future::Kept : History::Future::Replaced);
        } catch (...) {
            keepWaiting();
            throw;
        }
        keepWaiting();
        if (!hasManyVariables() || m_variablesPace.isDue())
            m_variablesPace.time([&] { publish(run); });
        if (m_graphPace.isDue())
            m_graphPace.time([&] { publishGraph(run); });
    }
}

void Console::carryOut(const command::Run& command, ConsoleRun& run) {
    if (!command.keepsUndoneSteps)
        m_publisher.showVariables(true);
    runScript(command.source, command.language, run, command.keepsUndoneSteps);
}

void Console::carryOut(const command::RunFile& command, ConsoleRun& run) {
    m_publisher.showVariables(true);
    const std::filesystem::path path = pathFromUtf8(command.path);
    const std::string source = script::readText(path);
    const Language language = script::languageOf(path);
    if (!command.stepwise)
        return runScript(source, language, run);
    const std::vector<ParsedCode> passages = ParsedCode::split(source, language);
    if (waitingSteps() > 0)
        fail("steps of the workspace are waiting for a file; locate it, or do without it, first");
    m_history.dropFuture();
    for (const ParsedCode& passage : passages)
        m_history.queue({passage.code, language, passage.endsScript}, passage, Mode::Asked);
    run.say(TranscriptEntry::Kind::Remark,
            phrase("{} is ready. Step forward to run it line by line.", toUtf8(path.filename())));
}

void Console::carryOut(const command::RunOn& command, ConsoleRun& run) {
    std::string tensor = command.tensor;
    if (command.collection.kind != CollectionKind::Variables) {
        const script::OpenFiles::Files& files = m_history.interpreter().openFiles().files();
        const auto file = std::ranges::find(files, command.collection, &script::OpenFile::key);
        if (file == files.end())
            fail("{} is not open", quote(command.collection.address()));
        const bool nameWillDo = std::ranges::count(files, (*file)->name(), &script::OpenFile::name) == 1;
        tensor = fmt::format("{}files[{}][{}]", m_history.interpreter().variables().find("files") ? "loupe." : "",
                             nameWillDo ? jsonString((*file)->name()) : std::to_string(file - files.begin()),
                             jsonString(tensor));
    }
    std::string variable = command.variable;
    for (int number = 2; m_history.interpreter().variables().find(variable); ++number)
        variable = command.variable + std::to_string(number);
    runScript((variable.empty() ? "" : variable + " = ") + command.before + tensor + command.after, Language::Python,
              run, command.keepsUndoneSteps);
}

/// The window has done it already, so it must not fail because a variable has taken the module's name.
void Console::runNote(const std::string& code, ConsoleRun& run) {
    const script::Value* module = m_history.interpreter().variables().find("loupe");
    runScript(module && !module->is<script::Module>() ? "import loupe\n" + code : code, Language::Python, run, true);
}

/// Returns whether it is the very file that the next step waits for, wherever it is now.
bool Console::resumeWith(const Collection& opened, ConsoleRun& run) {
    if (!m_obstacle || waitingSteps() == 0)
        return false;
    const std::string missing = m_obstacle->path;
    const auto isAwaited = [&](const FileUse& use) {
        return use.path == missing && StepFiles::isTheSame(use, opened, run.job());
    };
    if (std::ranges::none_of(m_history[m_history.position()].files, isAwaited))
        return false;
    if (missing != opened.key.location)
        m_history.relocate(missing, opened.key.location);
    run.update([](ConsoleRun::News& news) { news.resumed = true; });
    reportFailure(run, [&] { travel(m_destination, run); });
    return true;
}

void Console::carryOut(const command::NoteOpened& command, ConsoleRun& run) {
    const std::shared_ptr<const Collection>& opened = command.entry.collection;
    m_publisher.adopt(command.id, command.entry);
    m_history.files().reachable.insert(opened->key.location);
    if (resumeWith(*opened, run) && m_history.interpreter().openFiles().has(opened->key))
        return;
    m_history.files().opened = opened;
    runNote(Step::codeFor(FileUse::Purpose::Read, opened->key.location), run);
}

void Console::carryOut(const command::NoteClosed& command, ConsoleRun& run) {
    runNote(Step::codeFor(FileUse::Purpose::Close, command.key.address()), run);
}

void Console::travel(std::size_t target, ConsoleRun& run) {
    m_destination = std::min(target, m_history.size());
    const std::size_t from = m_history.position();
    m_obstacle.reset();
    try {
        m_history.travel(m_destination, run.job(), &run);
    } catch (const Error&) {
        m_obstacle = m_history.files().trouble;
        throw;
    }
    if (from <= m_destination)
        return;

    const std::size_t more = from - m_destination - 1;
    run.say(TranscriptEntry::Kind::Remark, phrase("Undone: {}{}", elided(m_history[m_destination].headline(), 200),
                                                  more > 0 ? phrase(", and {} after it", more) : ""));
}

void Console::carryOut(const command::Travel& command, ConsoleRun& run) {
    const auto start = static_cast<std::int64_t>(command.fromStart ? 0 : m_history.position());
    travel(std::max<std::int64_t>(start + command.steps, 0), run);
}

void Console::carryOut(const command::Restart& /*command*/, ConsoleRun& run) {
    m_history.restart(script::Runtime::randomSeed(), {});
    m_publisher.showVariables(false);
    m_lesson = nullptr;
    m_obstacle.reset();
    run.update([](ConsoleRun::News& news) { news.restarted = true; });
}

void Console::carryOut(const command::Load& command, ConsoleRun& run) {
    const std::filesystem::path path = os::absolutePath(pathFromUtf8(command.path));
    WorkspaceFile file = readWorkspace(path);
    carryOut(command::Restart{}, run);
    m_history.restart(file.seed, path.parent_path());
    m_publisher.showVariables(!std::ranges::all_of(file.steps, &Step::onlyOpensOrCloses));
    for (Step& step : file.steps)
        m_history.queue(std::move(step), std::nullopt, Mode::Loaded);
    run.update([&](ConsoleRun::News& news) {
        news.view = std::move(file.view);
        news.revision = file.revision;
    });
    travel(file.position, run);
}

void Console::carryOut(const command::Relocate& command, ConsoleRun& run) {
    if (command.to.empty())
        m_destination = m_history.doWithout(command.from, m_destination);
    else
        m_history.relocate(command.from, command.to);
    travel(m_destination, run);
}

void Console::carryOut(const command::Connect& command, ConsoleRun& run) {
    m_history.files().reachable.insert(command.address);
    if (m_obstacle)
        travel(m_destination, run);
}

void Console::carryOut(const command::ReplayWriting& command, ConsoleRun& run) {
    m_history.files().allows = [&](const std::string& path) { return std::ranges::count(command.paths, path) > 0; };
    const std::size_t target = std::max(m_destination, m_history.position());
    m_history.rewind();
    travel(target, run);
}

void Console::carryOut(const command::OpenValue& command, ConsoleRun& run) {
    m_publisher.publishValue(NamedTensor{command.name, valuesAt(m_history, command.moment, run.job())}, run);
}

void Console::carryOut(const command::FindFault& /*command*/, ConsoleRun& run) {
    const std::optional<FaultyCall> fault = firstFaultyCall(m_history, run.job());
    run.update([&](ConsoleRun::News& news) { news.fault = fault; });
}

void Console::carryOut(const command::CompareBackends& /*command*/, ConsoleRun& run) {
    auto comparison = std::make_shared<const BackendComparison>(compareBackends(m_history, run.job()));
    run.update([&](ConsoleRun::News& news) { news.comparison = std::move(comparison); });
}

void Console::carryOut(const command::ShowLesson& command, ConsoleRun& run) {
    if (m_lesson != command.lesson) {
        carryOut(command::Restart{}, run);
        m_lesson = command.lesson;
        m_history.files().restart(m_lesson->folder);
    }
    m_publisher.showVariables(true);
    m_publisher.withdrawVariables();

    // Steps that are as the lesson has them stay. From the first that is not, the code runs anew.
    std::size_t position = 0;
    const auto cutHistory = [&] {
        m_history.travel(position, run.job(), nullptr);
        m_history.dropFuture();
    };
    const auto ensure = [&](std::string_view code, Language language, bool mayFail) {
        for (const ParsedCode& passage : ParsedCode::split(code, language)) {
            if (position < m_history.size() && m_history[position].code == passage.code) {
                if (m_history[position++].fails)
                    return;
                continue;
            }
            cutHistory();
            try {
                m_history.append(passage, Mode::Lesson, run.job(), nullptr);
            } catch (const script::ScriptError&) {
                if (!mayFail)
                    throw;
                position = m_history.position();
                return;
            }
            position = m_history.position();
        }
    };
    for (std::size_t number = 0; number <= command.page; ++number) {
        const Lesson::Page& page = m_lesson->pages.at(number);
        ensure(page.preparation(), Language::Python, false);
        if (number < command.page)
            ensure(page.code, page.language, !page.failure.empty());
    }
    cutHistory();
    for (const ParsedCode& passage : ParsedCode::split(command.code, m_lesson->pages[command.page].language))
        m_history.append(passage, Mode::Lesson, run.job(), &run);
    if (command.isAttempt) {
        std::string complaint = complaintAbout(m_lesson->pages[command.page], m_history.player(), run.job());
        run.update([&](ConsoleRun::News& news) { news.complaint = std::move(complaint); });
    }
}

} // namespace loupe
