#pragma once

#include "engine/kernel/kernels.h"
#include "engine/tensor/tensor.h"

namespace loupe::kernel {

struct Operands {
    std::span<const Tensor> inputs;
    std::span<const Tensor> outputs;
    const Job& job;
};

/// A device's kernels, by name.
class Backend {
public:
    explicit Backend(std::string_view name) : m_name(name) {}

    std::string_view name() const { return m_name; }

    /// Throws if a kernel of that name is there already.
    template <typename Kernel>
    void add(std::function<void(const Kernel&, const Operands&)> implementation) {
        addNamed(Kernel::name,
                 [typed = std::move(implementation)](const Attributes& attributes, const Operands& operands) {
                     typed(std::get<Kernel>(attributes), operands);
                 });
    }

    /// Throws if there is no such kernel.
    void run(const Attributes& attributes, const Operands& operands) const;

private:
    using Implementation = std::function<void(const Attributes&, const Operands&)>;

    void addNamed(std::string_view kernel, Implementation implementation);

    std::string_view m_name;
    std::map<std::string_view, Implementation> m_kernels;
};

} // namespace loupe::kernel
