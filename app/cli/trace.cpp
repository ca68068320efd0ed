#include "app/cli/trace.h"

#include "app/cli/captures/trace_capture.h"
#include "app/cli/results.h"
#include "engine/formats/registry.h"
#include "engine/graph/card.h"
#include "engine/graph/first_fault.h"
#include "engine/model/parting.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe::cli {
namespace {

model::Inputs inputsFor(const TraceRequest& request, const model::Plan& plan) {
    std::map<std::string, std::int64_t> lengths;
    for (const std::string& setting : request.axes) {
        const std::size_t equals = setting.rfind('=');
        const auto length = equals == std::string::npos ? std::nullopt : graph::fixedLength(setting.substr(equals + 1));
        if (!length)
            fail("--axis takes NAME=LENGTH, not {}", quote(setting));
        lengths[setting.substr(0, equals)] = *length;
    }
    model::Inputs inputs(plan, std::move(lengths));
    if (request.inputs.empty()) {
        ops::RandomStream random;
        inputs.drawMissing(random);
        return inputs;
    }
    using enum model::Pixels;
    inputs.giveAllFrom(openTensorFile(pathFromUtf8(request.inputs), ops::currentJob()),
                       request.pixels == "imagenet" ? ImageNet
                       : request.pixels == "raw"    ? Raw
                                                    : Unit);
    if (const std::vector<std::string> missing = inputs.missing(); !missing.empty())
        fail("{} has no tensor for the input {}", quote(request.inputs), quote(missing.front()));
    return inputs;
}

void writeJson(const TraceRequest& request, const model::Plan& plan, const model::Run& run, const ops::Trace& trace,
               Output& out) {
    out.write("{\"format\": \"onnx\", \"tensors\": [");
    ResultRecords records(out);
    for (const model::Plan::Step& step : plan.steps) {
        for (const std::string& name : step.node().outputs) {
            if (const Tensor* tensor = run.find(name))
                records.write(name, *tensor);
            else if (!name.empty())
                records.writeMissing(name,
                                     step.problem.empty() ? "it follows a node that could not run" : step.problem);
        }
    }
    out.write("\n]");
    if (request.profile)
        writeJsonProfile(trace, out);
    out.write("}\n");
}

void writeTable(const graph::Graph& graph, Output& out) {
    using enum Table::Align;
    Table table({{"name"},
                 {"op"},
                 {"dtype"},
                 {"shape"},
                 {"min", Right},
                 {"max", Right},
                 {"nan", Right},
                 {"inf", Right},
                 {"time", Right}});
    for (const graph::Node& node : graph.nodes) {
        for (const int output : node.outputs) {
            const graph::Value& value = graph.values[output];
            if (const auto& spread = value.spread)
                table.addRow({value.name, node.op, value.dtype, value.shape.value_or(""),
                              spread->hasRange ? roundedText(spread->low, 4) : "-",
                              spread->hasRange ? roundedText(spread->high, 4) : "-", grouped(spread->nan),
                              grouped(spread->inf), node.seconds ? graph::durationText(node.seconds.value_or(0)) : ""});
            else
                table.addRow({value.name, node.op}, node.problem.empty() ? "not run" : node.problem);
        }
    }
    table.writeTo(out);
    if (const auto fault = graph::firstFault(graph))
        out.print("\nFirst fault: {}.\n", fault->message);
}

} // namespace

std::pair<Collection, Collection> runBoth(const TraceRequest& request, const std::string& reference) {
    const Job job;
    ops::Backends backends;
    ops::Dispatcher dispatcher(job, nullptr, &backends);
    dispatcher.choice = request.backend;
    const auto open = [&](const std::string& path) {
        return std::make_shared<const Collection>(openTensorFile(pathFromUtf8(path), job));
    };
    model::Parting both(open(reference), open(request.model),
                        [&](const model::Plan& plan) { return inputsFor(request, plan); });
    return {std::move(both.reference), std::move(both.copy)};
}

void traceModel(const TraceRequest& request, Output& out, std::FILE* err) {
    const Job job;
    ops::Backends backends;
    if (request.backend.kind == ops::BackendChoice::Kind::Vulkan)
        backends.open(request.backend);
    const auto file = std::make_shared<const Collection>(openTensorFile(pathFromUtf8(request.model), job));
    if (file->capture && (!request.inputs.empty() || !request.axes.empty() || request.profile))
        fail("{}: a capture is not run, so it takes no inputs, --axis or --profile", printable(file->key.address()));
    if (file->capture)
        return traceCapture(*file, request.json, out, err);
    model::Plan plan(*file);
    try {
        ops::Trace trace{.capacity = request.profile ? std::numeric_limits<std::size_t>::max() : 0};
        ops::Dispatcher dispatcher(job, &trace, &backends);
        dispatcher.choice = request.backend;
        const model::Inputs inputs = inputsFor(request, plan);
        trace.kernels.clear();
        const model::Run run(plan, inputs.tensors(), model::Run::usualBudget(), [&](const onnx::Node& node) {
            for (auto kernel = trace.kernels.rbegin(); kernel != trace.kernels.rend() && kernel->node.empty(); ++kernel)
                kernel->node = node.outputs.empty() || node.outputs.front().empty() ? node.op : node.outputs.front();
        });
        if (request.json) {
            writeJson(request, plan, run, trace, out);
        } else {
            writeTable(model::measuredGraphOf(run.asCollection(file), job), out);
            if (request.profile)
                writeProfile(trace, out);
        }
        file->requireUnchanged();
        out.flush();
        if (const auto& problems = plan.graph.problems; !problems.empty())
            fail("{}{}", problems.front(),
                 problems.size() > 1 ? fmt::format("; {} more cannot run", problems.size() - 1) : "");
    } catch (const std::exception& exception) {
        throw asError(exception).in(printable(file->key.address()));
    }
}

} // namespace loupe::cli
