#include "engine/ops/gradients/gradient.h"

namespace loupe::ops {

Pullback pullbackOf(const kernel::Supplied& supplied, Forward& forward) {
    if (!supplied.pullback)
        fail("{} has no gradient", supplied.op);
    std::vector<Saved> saved(forward.inputs.size());
    for (std::size_t number = 0; number < saved.size(); ++number)
        saved[number] = forward.input(number);
    return [saved, pullback = supplied.pullback, wanted = forward.wanted](const Term& gradient) {
        std::vector<Tensor> inputs;
        inputs.reserve(saved.size());
        for (const Saved& input : saved)
            inputs.push_back(*input);
        return pullback(inputs, wanted, gradient);
    };
}

} // namespace loupe::ops
