#include "engine/script/gradients/grad_fn.h"

#include "engine/ops/elementwise.h"
#include "engine/script/gradients/saved_operands.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"

namespace loupe::script {

using autograd::Tape;

Edge GradFn::leafFor(const TensorValue& tensor) {
    return {make<GradFn>(Source{"AccumulateGrad", "grad", 1, tensor.tag()})};
}

void GradFn::addKeeper(std::size_t output, TensorValue& tensor) {
    Journal::changing(*this, m_state).keepers.emplace_back(output, tensor.pointer());
}

std::shared_ptr<List> GradFn::hooksOf(std::size_t output) {
    while (m_state.hooks.size() <= output)
        Journal::changing(*this, m_state).hooks.push_back(make<List>());
    return m_state.hooks[output];
}

void TapedFn::guard(TensorValue& tensor, bool isResult) {
    if (tensor.version())
        m_guards.push_back(
            {tensor.version(), tensor.version()->count(), tensor.tensor().shape(), isResult, tensor.tag()});
}

std::vector<ValueTag> TapedFn::savedTensors() const {
    std::vector<ValueTag> tags;
    std::ranges::transform(m_guards, std::back_inserter(tags),
                           [&](const Guard& each) { return each.isResult ? source().result : each.tag; });
    return tags;
}

void TapedFn::release() {
    if (!m_guards.empty() || (m_state.tape && !m_state.tape->saved().empty() && !savesNothing(source().operation)))
        GradFn::release();
}

void GradFn::release() {
    if (m_state.tape)
        Journal::changing(*this, m_state).tape = nullptr;
}

std::optional<Value> GradFn::field(std::string_view name) const {
    if (name != "next_functions")
        return std::nullopt;
    Values pairs;
    for (const Edge& edge : m_next)
        pairs.emplace_back(make<Tuple>(Values{edge.node, static_cast<std::int64_t>(edge.output)}));
    return make<Tuple>(std::move(pairs));
}

void GradFn::declareHeld(ReachableMemory& reachable) const {
    for (const Edge& edge : m_next)
        reachable.add(Value(edge.node));
    if (m_state.tape)
        for (const ops::Saved& saved : m_state.tape->saved())
            reachable.add(saved->storage());
}

TapedFn::TapedFn(Source source, std::vector<Edge> next, Tape tape, std::vector<Guard> guards)
    : GradFn(std::move(source), std::move(next)), m_guards(std::move(guards)) {
    m_state.tape = std::make_shared<const Tape>(std::move(tape));
}

void TapedFn::requireUnchanged() const {
    for (const Guard& guard : m_guards)
        if (guard.version->count() != guard.expected)
            fail("{} saved its {} of shape {} for the gradient, and that has since been changed in place: it is at "
                 "version {}, not {}; change a clone() of it instead",
                 source().operation, guard.isResult ? translated("result") : translated("input"),
                 ops::tupleText(guard.shape), guard.version->count(), guard.expected);
}

/// PyTorch saves an input itself, and so goes by the values that it has now.
void TapedFn::followReplacedData() const {
    for (const Guard& guard : m_guards) {
        const TensorPtr input = guard.input.lock();
        if (!input || !guard.layout || input->tensor().storage()->id() == guard.storage)
            continue;
        const Layout& layout = *guard.layout;
        for (const ops::Saved& saved : m_state.tape->saved()) {
            if (saved->origin() != guard.origin)
                continue;
            *saved = saved->movedTo(saved->storage()->lazyClone());
            ops::copyInto(saved->viewAs(layout), input->tensor());
        }
    }
}

Flows TapedFn::pullBack(const Flows& gradients, const std::vector<bool>& wanted, bool recorded) {
    if (!m_state.tape)
        fail("what {} saved for the gradient was freed by an earlier backward pass; give that retain_graph=True",
             source().operation);
    requireUnchanged();
    followReplacedData();
    std::optional<Tape> onward = recorded ? std::optional(m_state.tape->continued()) : std::nullopt;
    std::vector<Edge> onwardEdges = recorded ? next() : std::vector<Edge>();
    Tape::Gradients given;
    for (const TensorPtr& flow : gradients) {
        given.emplace_back();
        if (!flow)
            continue;
        const Tensor& gradient = given.back().emplace(flow->tensor().withOrigin(Tape::newOrigin()));
        if (onward && edgeOf(*flow)) {
            onward->addInput(gradient);
            onwardEdges.push_back(edgeOf(*flow));
        }
    }

    const ops::Watching watching(onward ? &*onward : nullptr);
    Flows flows;
    Flows followed;
    for (auto& gradient : m_state.tape->pullBack(given, wanted)) {
        flows.push_back(gradient ? flowOf(*gradient) : nullptr);
        if (onward && gradient && onward->follows(*gradient)) {
            onward->addOutput(*gradient);
            followed.push_back(flows.back());
        }
    }
    if (onward && !followed.empty()) {
        const Source derived{source().name + "Backward0", phrase("the gradient of {}", source().operation),
                             followed.size()};
        const auto node = make<TapedFn>(derived, std::move(onwardEdges), std::move(*onward), m_guards);
        for (std::size_t output = 0; const TensorPtr& flow : followed)
            flow->edit().edge = {node, output++};
    }
    return flows;
}

const Edge& edgeOf(TensorValue& tensor) {
    const TensorValue::State& state = tensor.state();
    const TensorValue* root = tensor.root();
    if (!root || root->state().edge == state.edgeOfRoot || root->tensor().scalar() != state.tensor.scalar())
        return state.edge;
    Edge edge;
    if (root->state().edge) {
        const std::uint64_t origin = Tape::newOrigin();
        Tape tape;
        tape.addInput(root->tensor().withOrigin(origin));
        tape.addOutput(state.tensor.withOrigin(origin));
        edge.node = make<TapedFn>(GradFn::Source{"AsStridedBackward0", {}}, std::vector{root->state().edge},
                                  std::move(tape), std::vector<TapedFn::Guard>());
    }
    tensor.edit().edgeOfRoot = root->state().edge;
    return tensor.edit().edge = edge;
}

TensorPtr flowOf(Tensor gradient, Edge edge) {
    auto flow = make<TensorValue>(Library::Torch, std::move(gradient));
    flow->edit().edge = std::move(edge);
    return flow;
}

} // namespace loupe::script
