#pragma once

#include "engine/ops/term.h"

/// The gradient of each kernel. Every other op is made of kernels and views, and has its gradient from theirs.
namespace loupe::ops {

/// What a library takes for the slope where a function has none.
struct Kinks {
    /// Whether equal maxima share the gradient. Otherwise the first operand, or each element of a reduction, gets all.
    bool splitsTies = true;
    double slopeOfAbsAtZero = 0;
};

/// An operand that a gradient needs. It is an alias, until whoever records the kernels replaces it with a copy.
using Saved = std::shared_ptr<Tensor>;

/// A kernel that is about to run, and the one of its inputs whose gradient is asked for.
struct Forward {
    std::span<const Tensor> inputs;
    std::span<const Tensor> outputs;
    std::size_t wanted;
    Kinks kinks;
    std::vector<Saved> savedInputs = {};
    std::vector<Saved> savedOutputs = {};

    Saved input(std::size_t number) { return savedInputs.emplace_back(std::make_shared<Tensor>(inputs[number])); }
    Saved output(std::size_t number = 0) {
        return savedOutputs.emplace_back(std::make_shared<Tensor>(outputs[number]));
    }
};

/// From the gradient of the first output to that of the wanted input, which may still need broadcasting to its shape.
using Pullback = std::function<Tensor(const Term& gradient)>;

inline Tensor passGradient(const Term& gradient) {
    return gradient;
}

// Each is defined beside its op. Gather and Scatter only move elements, so their gradients follow their indices.
Pullback pullbackOf(const kernel::Map& map, Forward& forward);
Pullback pullbackOf(const kernel::Reduce& reduce, Forward& forward);
Pullback pullbackOf(const kernel::CumulativeSum& sum, Forward& forward);
Pullback pullbackOf(const kernel::Softmax& softmax, Forward& forward);
Pullback pullbackOf(const kernel::MatMul& product, Forward& forward);
Pullback pullbackOf(const kernel::Convolve& convolve, Forward& forward);
Pullback pullbackOf(const kernel::Pool& pool, Forward& forward);
Pullback pullbackOf(const kernel::Decompose& decompose, Forward& forward);
Pullback pullbackOf(const kernel::Supplied& supplied, Forward& forward);

} // namespace loupe::ops
