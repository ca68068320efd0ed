#pragma once

#include "engine/kernel/kernels.h"
#include "engine/tensor/tensor.h"

namespace loupe::kernel {

/// A device adds to it what a kernel took, once that has run.
struct Stopwatch {
    std::atomic<double> seconds = 0;
    std::atomic<int> onTheirWay = 0; ///< The dispatches that have yet to add theirs.
};

struct Operands {
    std::span<const Tensor> inputs;
    std::span<const Tensor> outputs;
    const Job& job;
    std::shared_ptr<Stopwatch> stopwatch = {};
};

/// A device's kernels, by name.
class Backend {
public:
    explicit Backend(std::string_view name) : m_name(name) {}

    std::string_view name() const { return m_name; }

    /// Throws if a kernel of that name is there already.
    template <typename Kernel>
    void add(std::function<void(const Kernel&, const Operands&)> implementation) {
        addFor(Kernel{}, [typed = std::move(implementation)](const Attributes& attributes, const Operands& operands) {
            typed(std::get<Kernel>(attributes), operands);
        });
    }

    /// Throws if there is no such kernel.
    void run(const Attributes& attributes, const Operands& operands) const;

private:
    using Implementation = std::function<void(const Attributes&, const Operands&)>;

    void addFor(const Attributes& kernel, Implementation implementation);

    std::string_view m_name;
    std::array<Implementation, std::variant_size_v<Attributes>> m_kernels;
};

} // namespace loupe::kernel
