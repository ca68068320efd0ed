#include "engine/model/parting.h"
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

/// The index that is open, if the files are as they were then, since the weights that are kept in memory go by it.
std::shared_ptr<const Collection> modelNamed(const Argument& path) {
    std::shared_ptr<const Collection> read = fileNamed(path);
    const auto stampOf = [](const auto& origin) { return origin->stamp(); };
    for (const auto& open : runtime().openFiles->files())
        if (open->key() == read->key && open->index()->mode == read->mode && read->reach() == Reach::Local &&
            std::ranges::equal(open->index()->origins, read->origins, {}, stampOf, stampOf))
            return open->index();
    return read;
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
    inputs.usesRoles = runtime().edition != Edition::First;
    ops::RandomStream sameEachTime;
    inputs.drawMissing(runtime().edition == Edition::First ? call.random() : sameEachTime);
    return inputs;
}

std::shared_ptr<OpenFile> opened(Collection run) {
    for (const Caveat& problem : run.caveats)
        runtime().print(problem.text + '\n');
    OpenFiles& open = *runtime().openFiles;
    if (!open.has(run.parent->key))
        open.open(run.parent);
    return open.open(std::make_shared<const Collection>(std::move(run)));
}

Value traced(const Call& call) {
    const std::shared_ptr<const Collection> file = modelNamed(call[0]);
    const std::int64_t budget = call["memory"] ? call["memory"].integer() : model::Run::usualBudget();
    if (!call["reference"]) {
        model::Plan plan(*file);
        return tensorsOf(opened(model::Run(plan, inputsOf(call, plan).tensors(), budget).asCollection(file)));
    }
    model::Parting both(
        modelNamed(call["reference"]), file, [&](const model::Plan& plan) { return inputsOf(call, plan); }, budget);
    opened(std::move(both.reference));
    return tensorsOf(opened(std::move(both.copy)));
}

} // namespace

namespace own {

void addModels(BindingTable& table) {
    numpy::section(table, "loupe")
        .add("trace(model, inputs=None, axes=None, pixels='unit', reference=None, memory=None)",
             "Runs an ONNX model, and opens all that it computes as a file. Inputs that are not given are the same "
             "noise each time. With a reference, it runs that too, and measures the error of each node.",
             traced);
}

} // namespace own
} // namespace loupe::script
