#pragma once

#include "engine/autograd/adjoint.h"
#include "engine/ops/dispatcher.h"
#include "engine/ops/gradients/gradient.h"

#include <map>

namespace loupe::autograd {

/// The kernels of one call, and how to go back through them from its outputs to its inputs.
class Tape final : public ops::KernelWatcher {
public:
    using Gradients = std::vector<std::optional<Tensor>>;

    ops::Kinks kinks;

    /// An origin that no tensor has had. Two views of one storage are told apart by theirs, as x and x.detach() must
    /// be.
    static std::uint64_t newOrigin();

    /// `input` must have an origin of its own. What is computed from it is followed.
    void addInput(const Tensor& input);
    void addOutput(const Tensor& output);
    void beforeKernel(const kernel::Attributes& attributes, std::span<const Tensor> inputs,
                      std::span<const Tensor> outputs) override;

    bool follows(const Tensor& tensor) const;
    /// The operands that going back will read.
    const std::vector<ops::Saved>& saved() const { return m_saved; }

    /// To record the way back as well, for a gradient of a gradient. It has the same inputs so far, and no outputs.
    Tape continued() const;

    /// Gives a gradient for each input that is wanted, and that was used.
    Gradients pullBack(const Gradients& ofOutputs, const std::vector<bool>& wanted) const;

private:
    /// An origin, or for a tensor that the call itself made, 0 and its storage.
    using Key = std::pair<std::uint64_t, std::uint64_t>;

    struct Followed {
        Scalar type;
        Range extent;
        bool used = false;
    };

    struct Read {
        Key key;
        Place place;
        ops::Pullback pullback;
    };

    struct Step {
        Key key;
        Place written;
        bool overwrites; ///< Whether what was there may have had a gradient.
        std::vector<Read> reads;
    };

    struct End {
        Key key;
        Layout layout;
        Scalar type;
    };

    static Key keyOf(const Tensor& tensor);
    Key use(const Tensor& tensor);
    Read readOf(const kernel::Attributes& attributes, ops::Forward& forward);
    void keepSavedFrom(const Tensor& output);

    std::map<Key, Followed> m_followed;
    std::vector<End> m_inputs;
    std::vector<End> m_outputs;
    std::vector<Step> m_steps;
    std::vector<ops::Saved> m_saved;
};

} // namespace loupe::autograd
