#include "engine/script/gradients/taping.h"

#include "engine/script/gradients/grad_fn_name.h"

namespace loupe::script {

bool recordsGradients(Library library) {
    return !runtime().withoutGradients && (library != Library::Tfjs || runtime().gradientDepth > 0);
}

void setRequiresGrad(TensorValue& tensor, bool required) {
    if (const Edge& edge = edgeOf(tensor); edge && !edge.node->isLeaf()) {
        if (!required)
            fail("only a leaf can stop requiring a gradient; use detach()");
        return;
    }
    if (required == static_cast<bool>(tensor.state().edge))
        return;
    if (required && classOf(tensor.tensor().scalar()) != TypeClass::Float)
        fail("only real floating-point tensors can require a gradient, not {}", tensor.tensor().type().name());
    TensorValue::State& state = tensor.edit();
    state.root = nullptr;
    state.edge = required ? GradFn::leafFor(tensor) : Edge();
    if (required)
        state.edge.node->addKeeper(0, tensor);
}

Taping::Taping(Call& call) : m_call(&call), m_target(call.target()) {
    const Binding& binding = call.binding();
    const Library library = binding.rules->library;
    if (binding.alias == Alias::Created || !recordsGradients(library))
        return;
    m_inputs = call.tensors();
    const auto isFollowed = [&](TensorValue* input) {
        return (input->library() == Library::Tfjs) == (library == Library::Tfjs) && edgeOf(*input);
    };
    if (std::ranges::none_of(m_inputs, isFollowed))
        return;
    if (m_target)
        m_rewritten = m_target->root() ? m_target->root() : m_target;
    requireAllowed();

    std::ranges::sort(m_inputs, {}, &Object::serial);
    m_inputs.erase(std::unique(m_inputs.begin(), m_inputs.end()), m_inputs.end());
    autograd::Tape& tape = m_tape.emplace();
    if (library == Library::Tfjs)
        tape.kinks = {.splitsTies = false, .slopeOfAbsAtZero = -1};
    for (TensorValue* input : m_inputs) {
        input->setOrigin(autograd::Tape::newOrigin());
        if (TensorValue* whole = input == m_target ? m_rewritten : input; isFollowed(whole)) {
            tape.addInput(whole->tensor().withOrigin(input->tensor().origin()));
            m_edges.push_back(edgeOf(*whole));
        }
    }
    call.kinks = &tape.kinks;
    m_watching.emplace(&tape);
}

void Taping::requireAllowed() const {
    if (m_call->binding().rules->library == Library::NumPy)
        fail("NumPy cannot take a tensor that requires a gradient; use .detach().numpy()");
    if (m_call->has("out"))
        fail("out= cannot be used where a tensor requires a gradient");
    if (m_rewritten && m_rewritten->state().edge && m_rewritten->state().edge.node->isLeaf())
        fail("{} cannot be changed in place; do that inside 'with torch.no_grad():'",
             m_rewritten == m_target ? translated("a leaf that requires a gradient")
                                     : translated("a view of a leaf that requires a gradient"));
}

std::vector<TapedFn::Guard> Taping::guardsFor(const autograd::Tape& tape,
                                              const std::vector<TensorValue*>& outputs) const {
    std::vector<TapedFn::Guard> guards;
    const auto guard = [&](TensorValue* holder, const Tensor& saved, bool isResult) {
        if (holder->library() == Library::Torch && holder->tensor().storage() == saved.storage() &&
            holder->tensor().origin() == saved.origin())
            guards.push_back({holder->version(), holder->version()->count(), holder->tensor().shape(), isResult});
    };
    for (const ops::Saved& saved : tape.saved()) {
        for (TensorValue* output : outputs)
            guard(output, *saved, true);
        for (TensorValue* input : m_inputs)
            guard(input, *saved, false);
    }
    return guards;
}

std::shared_ptr<GradFn> Taping::attach(autograd::Tape& tape, const std::vector<TensorValue*>& outputs) {
    const bool hasEmptyInput = std::ranges::any_of(m_inputs, [](TensorValue* each) {
        return each->state().edge && each->tensor().count() == 0; // No kernel runs for it.
    });
    std::vector<TensorValue*> followed;
    for (TensorValue* output : outputs) {
        TensorValue* whole = m_rewritten ? m_rewritten : output;
        const Tensor tensor = whole->tensor().withOrigin(output->tensor().origin());
        const bool isNew = m_rewritten || (output->serial() >= m_firstYoungerSerial && !output->state().edge);
        const bool isEmpty = (hasEmptyInput || tensor.count() == 0) && classOf(tensor.scalar()) == TypeClass::Float;
        if (isNew && (tape.follows(tensor) || isEmpty)) {
            tape.addOutput(tensor);
            followed.push_back(whole);
        }
    }
    if (followed.empty())
        return nullptr;
    const GradFn::Source source{m_rewritten != m_target ? "CopySlices" : gradFnName(*m_call),
                                std::string(m_call->binding().plainName()), followed.size()};
    auto guards = guardsFor(tape, outputs);
    const auto node = make<TapedFn>(source, std::move(m_edges), std::move(tape), std::move(guards));
    for (std::size_t number = 0; TensorValue * output : followed) {
        TensorValue::State& state = output->edit();
        state.edge = {node, number++};
        if (output->root())
            state.edgeOfRoot = output->root()->state().edge;
    }
    return node;
}

std::shared_ptr<GradFn> Taping::finish(const std::vector<TensorValue*>& outputs) {
    m_watching.reset();
    if (m_target && m_target->library() == Library::Torch)
        m_target->version()->countWrite();
    return m_tape && m_call->passesGradient ? attach(*m_tape, outputs) : nullptr;
}

} // namespace loupe::script
