#include "engine/history/backend_comparison.h"

#include "engine/history/history.h"
#include "engine/ops/host.h"
#include "engine/ops/reductions.h"
#include "engine/ops/term.h"
#include "engine/platform/text.h"

#include <cmath>

namespace loupe {
namespace {

using BackendKind = ops::BackendChoice::Kind;
using Tensors = std::span<script::TensorValue* const>;

constexpr double infinity = std::numeric_limits<double>::infinity();

double errorOf(const Tensor& got, const Tensor& wanted, const Job& job) {
    using enum ops::Function;
    if (got.shape() != wanted.shape() || got.type() != wanted.type())
        return infinity;
    const ops::Dispatcher onCpu(job);
    const Scalar type = classOf(wanted.scalar()) == TypeClass::Complex ? Scalar::Complex128 : Scalar::Float64;
    const auto largest = [&](const Tensor& isLeftOut, const Tensor& values) {
        const Tensor sizes =
            ops::map(Where, Scalar::Float64, {isLeftOut, ops::scalar(0.0), ops::map(Abs, type, {values})});
        const double size = toDouble(ops::item(ops::reduce(ops::Reduction::Max, sizes, {}, Scalar::Float64)));
        return std::isnan(size) ? infinity : size;
    };
    double gap = 0;
    double scale = 0;
    constexpr std::int64_t pieceElements = 1 << 20;
    const Tensor flatGot = ops::reshape(got, {got.count()});
    const Tensor flatWanted = ops::reshape(wanted, {wanted.count()});
    for (std::int64_t first = 0; first < wanted.count(); first += pieceElements) {
        const std::int64_t count = std::min(pieceElements, wanted.count() - first);
        const Tensor a = ops::narrow(flatGot, 0, first, count);
        const Tensor b = ops::narrow(flatWanted, 0, first, count);
        gap = std::max(gap, largest(ops::isClose(type, a, b, 0, 0, true), ops::map(Subtract, type, {a, b})));
        scale = std::max(scale, largest(ops::map(Not, Scalar::Bool, {ops::map(IsFinite, type, {b})}), b));
    }
    return gap == 0 ? 0 : gap / scale;
}

class Comparer {
public:
    Comparer(History& history, const Job& job) : m_history(&history), m_job(&job) {}

    void runOnCpu() {
        replay(
            {BackendKind::Cpu},
            [&](const graph::Node& node, Tensors outputs) {
                Seen& seen = m_seen[node.key] = {node.op};
                for (const script::TensorValue* output : outputs)
                    if (const Tensor& tensor = output->tensor(); tensor.bytes() <= m_room)
                        m_room -= seen.results.emplace_back(tensor.lazyClone()).bytes();
            },
            [&](const script::Fragment::Call& call) { m_seen[call.node.key].seconds = call.timing.seconds(); });
    }

    void runOnDevice(const ops::BackendChoice& choice) {
        replay(
            choice,
            [&](const graph::Node& node, Tensors outputs) {
                Seen& seen = m_seen[node.key];
                comparison.diverged = comparison.diverged || seen.op != node.op;
                seen.isComparable = !comparison.diverged;
                for (std::size_t slot = 0;
                     seen.isComparable && seen.results.size() == outputs.size() && slot < outputs.size(); ++slot)
                    seen.error =
                        std::max(seen.error.value_or(0), errorOf(outputs[slot]->tensor(), seen.results[slot], *m_job));
                seen.results.clear();
            },
            [&](const script::Fragment::Call& call) {
                const Seen& seen = m_seen[call.node.key];
                if (seen.isComparable && seen.seconds > 0 && !call.outputs.empty())
                    comparison.ops.push_back(
                        {call.node.op, call.node.source, shapeText(call.outputs.front().layout.shape), call.node.runs,
                         seen.seconds, call.timing.seconds(), seen.error, std::string(call.timing.fallback())});
            });
    }

    BackendComparison comparison;

private:
    struct Seen {
        std::string op;
        std::vector<Tensor> results = {};
        double seconds = 0;
        bool isComparable = false;
        std::optional<double> error = {};
    };

    void replay(const ops::BackendChoice& choice, const std::function<void(const graph::Node&, Tensors)>& afterFirstRun,
                const std::function<void(const script::Fragment::Call&)>& afterItsStep) {
        const std::size_t first = m_history->latestFreshStart();
        std::size_t step = 0;
        const auto probe = [&](const graph::Moment& now, Tensors tensors, const graph::Node* node) {
            if (now.step >= first && node && node->runs == 1 && node->kind != graph::Node::Kind::View)
                afterFirstRun(*node, tensors);
            return false;
        };
        const auto afterStep = [&](const script::Fragment& fragment) {
            if (step++ >= first)
                std::ranges::for_each(fragment.calls, afterItsStep);
        };
        m_history->replayAside(m_history->position(), *m_job, {probe, afterStep, choice});
    }

    History* m_history;
    const Job* m_job;
    std::int64_t m_room = 1'000'000'000; ///< For the CPU's results.
    std::map<std::uint64_t, Seen> m_seen;
};

} // namespace

BackendComparison compareBackends(History& history, const Job& job) {
    const ops::BackendChoice choice{BackendKind::Vulkan, history.interpreter().backend().device};
    const kernel::DeviceInfo device = history.interpreter().backends().open(choice);
    Comparer comparer(history, job);
    comparer.comparison = {device.name, device.kind == kernel::DeviceInfo::Kind::Software};
    comparer.runOnCpu();
    comparer.runOnDevice(choice);
    return std::move(comparer.comparison);
}

} // namespace loupe
