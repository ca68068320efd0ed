#include "app/cli/run.h"

#include "app/cli/json_records.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/script/interpreter.h"
#include "engine/script/script_file.h"
#include "engine/tensor/overlap.h"
#include "engine/workspace/replay.h"

#include <fmt/ranges.h>

#include <map>

namespace loupe::cli {
namespace {

void writeRecords(const std::vector<NamedTensor>& tensors, Output& out) {
    std::map<std::uint64_t, std::size_t> storages;
    for (const auto& [name, tensor] : tensors) {
        const std::string_view backend = tensor.storage()->lastWriter();
        out.print("{}\n{{\"name\": {}, \"dtype\": {}, \"shape\": [{}], \"strides\": [{}], \"offset\": {}",
                  storages.empty() ? "" : ",", jsonString(name), jsonString(tensor.type().name()),
                  fmt::join(tensor.shape(), ", "), fmt::join(tensor.layout().strides, ", "), tensor.layout().offset);
        out.print(", \"storage\": {}, \"backend\": {}",
                  storages.try_emplace(tensor.storage()->id(), storages.size()).first->second,
                  backend.empty() ? "null" : jsonString(backend));
        if (const std::string reason = writeJsonValues(out, tensor); !reason.empty())
            out.print(", \"unsupported\": {}", jsonString(reason));
        out.write("}");
    }
}

void writeOverlaps(const std::vector<NamedTensor>& tensors, Output& out) {
    std::string_view separator;
    for (auto a = tensors.begin(); a != tensors.end(); ++a)
        for (auto b = a + 1; b != tensors.end(); ++b)
            if (overlap(a->tensor, b->tensor) != Overlap::No)
                out.print("{}[{}, {}]", std::exchange(separator, ", "), jsonString(a->name), jsonString(b->name));
}

void writeJsonProfile(const ops::Trace& trace, Output& out) {
    for (std::string_view separator; const ops::KernelRecord& kernel : trace.kernels)
        out.print("{}\n{{\"op\": {}, \"backend\": {}, \"seconds\": {}}}", std::exchange(separator, ","),
                  jsonString(kernel.op), jsonString(kernel.backend), kernel.seconds);
}

void writeProfile(const ops::Trace& trace, Output& out) {
    std::map<std::pair<std::string_view, std::string_view>, std::pair<std::int64_t, double>> totals;
    for (const ops::KernelRecord& kernel : trace.kernels) {
        auto& [calls, seconds] = totals[{kernel.op, kernel.backend}];
        ++calls;
        seconds += kernel.seconds;
    }
    Table table({{"op"}, {"back end"}, {"calls", Table::Align::Right}, {"ms", Table::Align::Right}});
    for (const auto& [kernel, total] : totals)
        table.addRow({std::string(kernel.first), std::string(kernel.second), grouped(total.first),
                      fmt::format("{:.3f}", total.second * 1e3)});
    table.writeTo(out);
}

void writeResults(const ScriptRequest& request, script::Interpreter& interpreter, const std::string& printed,
                  Output& out) {
    if (!request.json)
        return request.profile ? writeProfile(interpreter.trace(), out) : void();
    const std::vector<NamedTensor> tensors = interpreter.tensors();
    out.print("{{\"stdout\": {}, \"tensors\": [", jsonString(printed));
    writeRecords(tensors, out);
    out.write("\n], \"overlaps\": [");
    writeOverlaps(tensors, out);
    if (request.profile) {
        out.write("], \"kernels\": [");
        writeJsonProfile(interpreter.trace(), out);
    }
    out.write("]}\n");
}

void runPlainScript(const std::filesystem::path& path, script::Interpreter& interpreter, const Print& print) {
    const std::string name = printable(toUtf8(path));
    const std::string source = script::readText(path);
    try {
        interpreter.run(source, script::languageOf(path), Job(), {print});
    } catch (const script::ScriptError& error) {
        fail("{}:{}: {}", name, error.position().line, printable(error.what()));
    } catch (const std::exception& exception) {
        throw asError(exception).in(name);
    }
}

void runWorkspace(const std::filesystem::path& path, const WorkspaceFile& workspace, Player& player,
                  const Print& print) {
    player.files().restart(std::filesystem::absolute(path).parent_path());
    try {
        replayWorkspace(workspace, player, print);
    } catch (const Error& error) {
        fail("{}: {}{}", printable(toUtf8(path)), error.what(),
             player.files().trouble ? "; open the workspace in the window to locate it" : "");
    }
}

} // namespace

void runScript(const ScriptRequest& request, Output& out, std::FILE* err) {
    std::string printed;
    const Print print = [&](std::string_view text) {
        if (request.json)
            return void(printed += text);
        out.write(printableLines(text));
        out.flush();
    };
    const auto runWith = [&](script::Interpreter& interpreter, const std::function<void()>& run) {
        interpreter.trace().capacity = request.profile ? std::numeric_limits<std::size_t>::max() : 0;
        run();
        writeResults(request, interpreter, printed, out);
    };

    const std::filesystem::path& path = request.script;
    std::error_code ignored;
    const bool isLesson = extensionOf(path) == ".lesson" ||
                          (!path.has_extension() && !is_regular_file(path, ignored) && bundledLesson(toUtf8(path)));
    if (!isLesson && extensionOf(path) != ".loupe") {
        script::Interpreter interpreter;
        return runWith(interpreter, [&] { runPlainScript(path, interpreter, print); });
    }

    const auto files = std::make_shared<StepFiles>();
    files->warn = [err](const std::string& message) { std::fputs(("warning: " + message + '\n').c_str(), err); };
    files->allows = [&](const std::string& file) {
        if (!request.allowWrites)
            files->warn(printable(file) + " is not written, since --allow-writes was not given");
        return request.allowWrites;
    };
    const WorkspaceFile workspace = isLesson ? WorkspaceFile{script::Runtime::randomSeed()} : readWorkspace(path);
    Player player(workspace.seed, files);
    runWith(player.interpreter(), [&] {
        isLesson ? replayLesson(*openLesson(toUtf8(path)), player, print)
                 : runWorkspace(path, workspace, player, print);
    });
}

} // namespace loupe::cli
