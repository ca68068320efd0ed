#include "app/cli/command_line.h"

#include "app/cli/arguments.h"
#include "app/cli/command.h"
#include "app/cli/devices.h"
#include "app/cli/lessons.h"
#include "app/cli/run.h"
#include "app/cli/trace.h"
#include "engine/formats/registry.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"
#include "engine/workspace/engine_thread.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

namespace loupe::cli {
namespace {

constexpr int errorStatus = 2;

struct Options {
    std::string file;
    std::vector<std::string> names;
    bool json = false;
    int threads = 0;
    std::string backend = "auto";
    bool profile = false;
    bool allowWrites = false;
    std::string inputs;
    std::vector<std::string> axes;
    std::string pixels = "unit";
};

void withThreads(const Options& options, const std::function<void()>& work) {
    const int threads = options.threads > 0 ? options.threads : tbb::this_task_arena::max_concurrency();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute(work);
}

void runOnEngineThread(const Options& options, const std::function<void()>& work) {
    EngineThread().post([&] { withThreads(options, work); }).get();
}

void runCommand(const Command& command, const Options& options, Output& out, std::FILE* err) {
    const TensorFile file = openTensorFile(pathFromUtf8(options.file), Job());
    try {
        withThreads(options, [&] { command.run({file, selectTensors(file, options.names), options.json, out, err}); });
    } catch (const std::exception& exception) {
        throw asError(exception).in(printable(toUtf8(file.path)));
    }
}

void parseAndRun(std::vector<std::string> arguments, Output& out, std::FILE* err) {
    const std::vector<Command> commands = {lsCommand(), statsCommand(), showCommand(), storageCommand()};
    Options options;
    CLI::App app("Looks into safetensors, NumPy, PyTorch, ONNX and image files, and runs tensor code and models.",
                 "tensorloupe-cli");
    app.set_version_flag("--version", "TensorLoupe " LOUPE_VERSION);
    app.require_subcommand(0, 1);
    const auto addCommonOptions = [&](CLI::App& to) {
        to.add_flag("--json", options.json, "Print one JSON object, for programs");
        to.add_option("--threads", options.threads, "How many threads to use (default: all cores)")
            ->check(CLI::Range(1, 256));
    };
    addCommonOptions(app);
    for (const Command& command : commands) {
        CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
        subcommand.add_option("FILE", options.file, "A file, a shard index or a model's folder")->required();
        if (command.takesNames)
            subcommand.add_option("NAME", options.names, "Tensors: an exact name, or else a glob (default: all)");
        addCommonOptions(subcommand);
    }
    CLI::App& run = *app.add_subcommand("run", "Run a script, a workspace or a lesson");
    run.add_option("SCRIPT", options.file, "Python, or else a .js, .loupe or .lesson file, or the name of a lesson")
        ->required();
    run.add_flag("--allow-writes", options.allowWrites, "Let a workspace or a lesson write the files that it saves");
    CLI::App& trace = *app.add_subcommand("trace", "Run an ONNX model, and print the output of every node");
    trace.add_option("MODEL", options.file, "An ONNX file")->required();
    trace.add_option("INPUTS", options.inputs, "A file with a tensor for each input, or an image (default: random)");
    trace.add_option("--axis", options.axes, "NAME=LENGTH, for a dynamic axis")->allow_extra_args(false);
    trace
        .add_option("--pixels", options.pixels,
                    "An image's samples: from 0 to 1, normalised as for ImageNet, or as stored")
        ->check(CLI::IsMember({"unit", "imagenet", "raw"}));
    for (CLI::App* each : {&run, &trace}) {
        each->add_option("--backend", options.backend,
                         "Where kernels run: auto, cpu, vulkan, or vulkan:N for one device");
        each->add_flag("--profile", options.profile, "Also list the kernels that ran, with their times");
        addCommonOptions(*each);
    }
    CLI::App& lessons = *app.add_subcommand("lessons", "List the bundled lessons");
    addCommonOptions(lessons);
    CLI::App& devices =
        *app.add_subcommand("devices", "List the back ends and devices, with their types and precision");
    addCommonOptions(devices);

    try {
        parseVerbatim(app, std::move(arguments));
    } catch (const CLI::CallForHelp&) {
        return out.write(app.help());
    } catch (const CLI::CallForVersion& version) {
        return out.print("{}\n", version.what());
    } catch (const CLI::ParseError& error) {
        if (const auto unknown = app.remaining(); app.get_subcommands().empty() && !unknown.empty())
            fail("{} is not a command; see \"tensorloupe-cli --help\"", quote(unknown.front()));
        fail("{}; see \"tensorloupe-cli --help\"", printable(elided(error.what(), 400)));
    }
    for (const Command& command : commands)
        if (app.got_subcommand(command.name))
            return runCommand(command, options, out, err);
    if (run.parsed())
        return runOnEngineThread(options, [&] {
            runScript({pathFromUtf8(options.file), options.json, options.profile, options.allowWrites,
                       ops::BackendChoice::named(options.backend)},
                      out, err);
        });
    if (trace.parsed())
        return runOnEngineThread(options, [&] {
            traceModel({options.file, options.inputs, options.axes, options.pixels, options.json, options.profile,
                        ops::BackendChoice::named(options.backend)},
                       out);
        });
    if (lessons.parsed())
        return listLessons(options.json, out);
    if (devices.parsed())
        return listDevices(options.json, out);
    fail("a command is required; see \"tensorloupe-cli --help\"");
}

} // namespace

int runCommandLine(std::vector<std::string> arguments, std::FILE* out, std::FILE* err) {
    try {
        Output output(out);
        parseAndRun(std::move(arguments), output, err);
        output.flush();
        return 0;
    } catch (const std::exception& exception) {
        std::fputs(fmt::format("tensorloupe-cli: {}\n", asError(exception).what()).c_str(), err);
        return errorStatus;
    }
}

} // namespace loupe::cli
