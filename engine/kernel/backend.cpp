#include "engine/kernel/backend.h"

namespace loupe::kernel {
namespace {

std::string_view nameOfKernel(const Attributes& attributes) {
    return std::visit([](const auto& each) { return each.name; }, attributes);
}

} // namespace

void Backend::addFor(const Attributes& kernel, Implementation implementation) {
    if (m_kernels[kernel.index()])
        fail("the {} back end has two kernels named {}", m_name, nameOfKernel(kernel));
    m_kernels[kernel.index()] = std::move(implementation);
}

void Backend::run(const Attributes& attributes, const Operands& operands) const {
    const Implementation& implementation = m_kernels[attributes.index()];
    if (!implementation)
        fail("the {} back end has no kernel named {}", m_name, nameOfKernel(attributes));
    implementation(attributes, operands);
}

} // namespace loupe::kernel
