#include "engine/history/recompute.h"

#include "engine/graph/first_fault.h"
#include "engine/history/history.h"
#include "engine/model/run.h"
#include "engine/platform/text.h"

namespace loupe {
namespace {

using script::Fragment;
using Tensors = std::span<script::TensorValue* const>;

std::optional<Tensor> keptValues(const Fragment& fragment, const graph::Moment& moment) {
    for (const Fragment::Call& call : fragment.calls)
        for (const Fragment::Operand& operand : moment.isInput ? call.inputs : call.outputs)
            if (operand.moment == moment)
                return operand.values();
    return std::nullopt;
}

/// Follows what is not finite from the call that made it, by its storage.
class FaultWatch {
public:
    explicit FaultWatch(const Job& job) : m_job(&job) {}

    void seeInputs(Tensors inputs) {
        m_cause.reset();
        m_inputsAreFinite = true;
        for (const script::TensorValue* input : inputs) {
            if (!m_inputsAreFinite || spreadOf(*input).isFinite())
                continue;
            m_inputsAreFinite = false;
            if (const auto known = m_causes.find(input->tensor().storage()->id()); known != m_causes.end())
                m_cause = known->second;
        }
    }

    /// True once there is NaN.
    bool seeOutputs(Tensors outputs, const graph::Node* node) {
        for (const script::TensorValue* output : outputs) {
            const graph::Spread spread = spreadOf(*output);
            if (spread.isFinite())
                continue;
            const std::string title = !node ? translated("an op that the graph has no room for")
                                      : node->runs == 1
                                          ? node->title()
                                          : phrase("{}, in run {} of its node,", node->title(), grouped(node->runs));
            FaultyCall cause = m_cause.value_or(FaultyCall{
                node ? node->key : 0,
                m_inputsAreFinite ? graph::faultText(title, spread)
                                  : phrase("{} is given a tensor that is not finite, and that no op made", title)});
            if (spread.nan > 0 && m_cause)
                cause.message = graph::ledToFirstNan(cause.message, title);
            if (!found || spread.nan > 0)
                found = cause;
            if (spread.nan > 0)
                return true;
            m_causes[output->tensor().storage()->id()] = cause;
        }
        return false;
    }

    std::optional<FaultyCall> found;

private:
    graph::Spread spreadOf(const script::TensorValue& value) const {
        return isInexact(value.tensor().scalar()) ? model::spreadOf(value.tensor(), *m_job) : graph::Spread();
    }

    const Job* m_job;
    bool m_inputsAreFinite = true;
    std::optional<FaultyCall> m_cause;
    std::map<std::uint64_t, FaultyCall> m_causes;
};

} // namespace

Tensor valuesAt(History& history, const graph::Moment& moment, const Job& job) {
    if (moment.step >= history.position())
        fail("the statement that made this value has been undone");
    std::optional<Tensor> found = keptValues(history.fragment(moment.step), moment);
    if (!found)
        history.replayAside(moment.step + 1, job, {[&](const graph::Moment& now, Tensors tensors, const graph::Node*) {
                                if (now.step == moment.step && now.call == moment.call &&
                                    now.isInput == moment.isInput && moment.slot < tensors.size())
                                    found = tensors[moment.slot]->tensor();
                                return found.has_value();
                            }});
    if (!found)
        fail("the script took another way when it ran again, so this value cannot be shown");
    return *found;
}

std::optional<FaultyCall> firstFaultyCall(History& history, const Job& job) {
    const std::size_t first = history.latestFreshStart();
    FaultWatch watch(job);
    history.replayAside(history.position(), job,
                        {[&](const graph::Moment& now, Tensors tensors, const graph::Node* node) {
                            if (now.step >= first && now.isInput)
                                watch.seeInputs(tensors);
                            return now.step >= first && !now.isInput && watch.seeOutputs(tensors, node);
                        }});
    return watch.found;
}

} // namespace loupe
