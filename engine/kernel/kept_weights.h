#pragma once

#include "engine/kernel/kernels.h"
#include "engine/tensor/tensor.h"

#include <map>

namespace loupe::kernel {

/// Copies in memory of the matrices and filters in files that products come back to. What is used once is not kept.
class KeptWeights {
public:
    /// An eighth of the machine's memory.
    static std::int64_t usualBudget();

    explicit KeptWeights(std::int64_t budget = usualBudget()) : m_budget(budget) {}

    /// The same inputs, on copies where there are any. Empty if there are none.
    std::vector<Tensor> inMemory(const Attributes& attributes, std::span<const Tensor> inputs, const Job& job);

    /// Lets go of those that were not used since the last call.
    void dropIdle();

    std::int64_t bytes() const { return m_bytes; }

private:
    struct Weight {
        std::weak_ptr<Storage> original;
        std::uint64_t generation;
        std::shared_ptr<Storage> copy = {};
        bool isIdle = false;
    };

    /// Null if it is not worth one, or there is no room.
    std::shared_ptr<Storage> copyOf(const Tensor& tensor, const Job& job);
    void dropIf(const std::function<bool(Weight&)>& isUnwanted);

    std::int64_t m_budget;
    std::int64_t m_bytes = 0;
    std::map<std::uint64_t, Weight> m_weights; ///< By the original's id.
};

} // namespace loupe::kernel
