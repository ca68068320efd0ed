#include "tests/support/validation.h"

#include "engine/vulkan/backend.h"

#include <mutex>

namespace loupe::testing {
namespace {

std::mutex mutex;

QStringList& messages() {
    static QStringList all;
    return all;
}

} // namespace

void startValidating() {
    vulkan::validateFromNowOn([](const char* message) {
        const std::scoped_lock lock(mutex);
        messages() << message;
    });
}

QStringList takeValidationMessages() {
    const std::scoped_lock lock(mutex);
    return std::exchange(messages(), {});
}

} // namespace loupe::testing
