#include "engine/model/run.h"
#include "engine/ops/dispatcher.h"
#include "engine/platform/text.h"
#include "engine/script/binding/file_access.h"
#include "engine/script/binding/open_files.h"
#include "engine/script/libraries/files.h"
#include "engine/script/libraries/numpy/numpy.h"
#include "engine/script/values/dict.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

std::shared_ptr<const Collection> fileNamed(const Argument& path) {
    return runtime().files->read(fileNameIn(path), modeToOpen(false), ops::currentJob());
}

std::vector<Dict::Entry> entriesOf(const Argument& argument) {
    return argument ? argument.object<Dict>(translatable("a dict")).entries() : std::vector<Dict::Entry>();
}

model::Inputs inputsOf(const Call& call, const model::Plan& plan) {
    std::map<std::string, std::int64_t> lengths;
    for (const auto& [axis, length] : entriesOf(call["axes"]))
        lengths[textOf(axis)] = Argument{length, translated("the length of an axis"), nullptr}.integer();
    model::Inputs inputs(plan, std::move(lengths));
    const auto pixels = call["pixels"].choice<model::Pixels>({"unit", "imagenet", "raw"});
    const auto give = [&](const std::string& name, const Value& value) {
        if (stringOf(value))
            inputs.giveFrom(name, *fileNamed({value, "inputs", nullptr}), pixels);
        else
            inputs.give(name, value.is<TensorValue>() ? value.as<TensorValue>()->tensor() : numpy::arrayOf(value, {}));
    };
    const Argument given = call["inputs"];
    if (stringOf(given.value))
        inputs.giveAllFrom(*fileNamed(given), pixels);
    else if (given && !given.value.is<Dict>())
        give({}, given.value);
    else
        for (const auto& [name, value] : entriesOf(given))
            give(textOf(name), value);
    ops::RandomStream sameEachTime;
    inputs.drawMissing(runtime().edition == Edition::First ? call.random() : sameEachTime);
    return inputs;
}

Value traced(const Call& call) {
    const std::shared_ptr<const Collection> file = fileNamed(call[0]);
    model::Plan plan(*file);
    const model::Run run(plan, inputsOf(call, plan).tensors());
    constexpr std::size_t mostSaid = 10;
    for (const std::string& problem :
         std::span(plan.graph.problems).first(std::min(plan.graph.problems.size(), mostSaid)))
        runtime().print(problem + '\n');
    OpenFiles& open = *runtime().openFiles;
    if (!open.has(file->key))
        open.open(file);
    return tensorsOf(open.open(std::make_shared<const Collection>(run.asCollection(file))));
}

} // namespace

namespace own {

void addModels(BindingTable& table) {
    numpy::section(table, "loupe")
        .add("trace(model, inputs=None, axes=None, pixels='unit')",
             "Runs an ONNX model, and opens all that it computes as a file. Inputs that are not given are the same "
             "noise each time.",
             traced);
}

} // namespace own
} // namespace loupe::script
