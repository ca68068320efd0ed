#include "engine/kernel/kept_weights.h"

#include "engine/platform/os/os.h"

#include <bit>

namespace loupe::kernel {

std::int64_t KeptWeights::usualBudget() {
    return os::physicalMemory() / 8;
}

std::vector<Tensor> KeptWeights::inMemory(const Attributes& attributes, std::span<const Tensor> inputs,
                                          const Job& job) {
    std::vector<Tensor> loaded;
    if (!std::holds_alternative<MatMul>(attributes) && !std::holds_alternative<Convolve>(attributes))
        return loaded;
    for (std::size_t number = 0; number < inputs.size(); ++number) {
        if (std::shared_ptr<Storage> copy = copyOf(inputs[number], job)) {
            if (loaded.empty())
                loaded.assign(inputs.begin(), inputs.end());
            loaded[number] = inputs[number].movedTo(std::move(copy));
        }
    }
    return loaded;
}

std::shared_ptr<Storage> KeptWeights::copyOf(const Tensor& tensor, const Job& job) {
    const std::shared_ptr<Storage>& storage = tensor.storage();
    if (storage->inMemory() || tensor.bytes() < storage->size() / 4)
        return nullptr;
    const auto isOutdated = [](const Weight& weight) {
        const std::shared_ptr<Storage> original = weight.original.lock();
        return !original || original->generation() != weight.generation;
    };
    const auto known = m_weights.find(storage->id());
    if (known == m_weights.end() || isOutdated(known->second)) {
        if (known != m_weights.end() || std::has_single_bit(m_weights.size())) // Now and then.
            dropIf(isOutdated);
        m_weights.emplace(storage->id(), Weight{storage, storage->generation()});
        return nullptr;
    }
    // None gives way to another, since a model that is too large would go round and never find one kept.
    Weight& weight = known->second;
    weight.isIdle = false;
    if (!weight.copy && m_bytes + storage->size() <= m_budget) {
        weight.copy = storage->loaded(job);
        m_bytes += storage->size();
    }
    return weight.copy;
}

void KeptWeights::dropIdle() {
    dropIf([](Weight& weight) { return std::exchange(weight.isIdle, true) || weight.original.expired(); });
}

void KeptWeights::dropIf(const std::function<bool(Weight&)>& isUnwanted) {
    for (auto each = m_weights.begin(); each != m_weights.end();) {
        if (!isUnwanted(each->second)) {
            ++each;
            continue;
        }
        m_bytes -= each->second.copy ? each->second.copy->size() : 0;
        each = m_weights.erase(each);
    }
}

} // namespace loupe::kernel
