#include "engine/kernel/backend.h"

namespace loupe::kernel {

void Backend::addNamed(std::string_view kernel, Implementation implementation) {
    if (m_kernels.contains(kernel))
        fail("the {} back end has two kernels named {}", m_name, kernel);
    m_kernels[kernel] = std::move(implementation);
}

void Backend::run(const Attributes& attributes, const Operands& operands) const {
    const std::string_view kernel = std::visit([](const auto& each) { return each.name; }, attributes);
    const auto found = m_kernels.find(kernel);
    if (found == m_kernels.end())
        fail("the {} back end has no kernel named {}", m_name, kernel);
    found->second(attributes, operands);
}

} // namespace loupe::kernel
