#include "engine/ops/dispatcher.h"
#include "engine/script/libraries/torch/torch.h"
#include "engine/script/values/dict.h"

namespace loupe::script {
namespace {

/// A workspace or a lesson must also run on a machine that lacks the device.
void useBackend(const Call& call) {
    auto choice = ops::BackendChoice::named(call[0].text());
    if (runtime().backendIsFixed)
        return;
    try {
        if (choice.kind == ops::BackendChoice::Kind::Vulkan)
            choice.device = runtime().backends.open(choice).index;
    } catch (const Error& error) {
        runtime().print(phrase("{}. The CPU is used instead.", error.what()) + '\n');
        choice = {ops::BackendChoice::Kind::Cpu};
    }
    runtime().state.backend = ops::Dispatcher::current().choice = choice;
}

} // namespace

namespace own {

void addDevices(BindingTable& table) {
    const Section loupe = torch::section(table, "loupe");
    loupe.add("use_backend(name)", "Has kernels run on 'cpu', 'vulkan' or 'vulkan:N' from here on, or as 'auto' picks.",
              useBackend);
    loupe.add("backend()", "The name of the back end that is chosen.",
              [](Call&) { return runtime().state.backend.name(); });
    loupe.add("synchronize()", "Waits until a device has run all that was queued.",
              [](Call&) { runtime().backends.finish(); });
    loupe.add("residency(x)", "Where its bytes are: 'host', 'both', 'device' or 'lost'.", [](Call& call) {
        constexpr auto words = std::to_array<std::string_view>({"host", "both", "device", "lost"});
        return words.at(static_cast<std::size_t>(call[0].tensorValue().tensor().storage()->residency().side));
    });
    loupe.add("transfers()", "How many uploads and downloads there have been, and their bytes.", [](Call&) {
        const Traffic& traffic = runtime().traffic;
        return make<Record>(Record::Fields{{"uploads", traffic.uploads},
                                           {"uploaded_bytes", traffic.uploadedBytes},
                                           {"downloads", traffic.downloads},
                                           {"downloaded_bytes", traffic.downloadedBytes}});
    });
}

} // namespace own
} // namespace loupe::script
