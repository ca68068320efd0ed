#include "engine/anatomy/lora.h"
#include "engine/collection/collection.h"
#include "engine/formats/registry.h"
#include "engine/ops/dispatcher.h"
#include "engine/platform/checked.h"
#include "engine/platform/paths.h"
#include "engine/script/binding/file_access.h"
#include "engine/script/binding/open_files.h"
#include "engine/script/libraries/files.h"
#include "engine/script/libraries/torch/torch.h"
#include "engine/script/recording/recorder.h"
#include "engine/script/values/dict.h"
#include "engine/tensor/sharing/relation.h"

namespace loupe::script {
namespace {

Value strided(const Call& call) {
    TensorValue& source = call[0].tensorValue();
    if (source.library() == Library::Tfjs || source.isNumpyScalar())
        fail("only a NumPy array or a PyTorch tensor has views");
    const std::int64_t size = source.tensor().type().size();
    Layout layout{call["shape"].integers(), call["strides"].integers(),
                  checkedMultiply(call["offset"].integer(), size)};
    for (std::int64_t& stride : layout.strides) {
        if (stride < 0 && source.library() == Library::Torch)
            fail("a PyTorch tensor cannot have a negative stride");
        stride = checkedMultiply(stride, size);
    }
    if (!Range{0, source.tensor().storage()->size() + 1}.contains(layout.offset))
        fail("the offset {} is outside the storage", call["offset"].integer());
    return TensorValue::viewOf(source, source.library(), source.tensor().viewAs(std::move(layout)));
}

Value relationBetween(const Call& call) {
    constexpr auto words = std::to_array<std::string_view>(
        {"same elements", "overlapping", "disjoint", "undecided", "copy-on-write", "independent"});
    return words.at(static_cast<std::size_t>(relation(call[0].tensorValue().tensor(), call[1].tensorValue().tensor())));
}

} // namespace

/// What the window's own controls do, as statements.
namespace own {

void addLoupe(BindingTable& table) {
    const Section loupe = torch::section(table, "loupe");
    loupe.add("open(path, stored=False)",
              "Shows a file in the window, and has its tensors go by their names. With `stored`, quantized weights "
              "stay in their parts.",
              [](Call& call) {
                  runtime().openFiles->open(
                      runtime().files->read(fileNameIn(call[0]), modeToOpen(call["stored"].flag()), ops::currentJob()));
              });
    loupe.add("open_lora(adapter, base=None)",
              "Opens a LoRA adapter's updates B·A like a file or, with its base, the merged model.", [](Call& call) {
                  const auto read = [](const Argument& path) {
                      return runtime().files->read(fileNameIn(path), OpenMode::Entries, ops::currentJob());
                  };
                  const auto adapter = read(call["adapter"]);
                  runtime().openFiles->open(std::make_shared<const Collection>(
                      call["base"] ? mergedWithLora(*read(call["base"]), *adapter, ops::currentJob())
                                   : loraUpdates(*adapter, ops::currentJob())));
              });
    loupe.add("open_table(text, name='table')", "Opens rows of numbers, as a spreadsheet copies them, like a file.",
              [](Call& call) {
                  runtime().openFiles->open(std::make_shared<const Collection>(
                      openTable(call[0].text(), fileNameIn(call[1]), ops::currentJob())));
              });
    loupe.add("close(path)", "Closes a file that is open.", [](Call& call) {
        const std::string name = fileNameIn(call[0]);
        OpenFiles& open = *runtime().openFiles;
        open.close(open.has({CollectionKind::Table, name}) ? name : toUtf8(runtime().files->locate(name)));
    });
    loupe.add("files", "The open files, even if a variable is called `files`.",
              [](Call&) { return runtime().openFiles->find("files").value_or(Value()); });
    loupe.add("delete_variables()", "Deletes all variables, and clears the op graph.", [](Call&) {
        for (const auto& entry : runtime().variables->entries())
            runtime().variables->removeItem(entry.first);
        if (runtime().recorder)
            runtime().recorder->startAfresh();
    });
    loupe.add("as_strided(x, shape, strides, offset=0)", Alias::View,
              "Any view of the storage of an array or a tensor. It counts in elements, from the storage's start.",
              strided);
    loupe.add("relation(a, b)",
              "'same elements', 'overlapping', 'disjoint', 'copy-on-write', 'independent' or, rarely, 'undecided'.",
              relationBetween);
}

} // namespace own
} // namespace loupe::script
