#include "engine/graph/first_fault.h"

#include "engine/platform/text.h"
#include "engine/platform/translation.h"

#include <algorithm>

namespace loupe::graph {
namespace {

std::string counted(const Spread& spread) {
    if (spread.nan > 0)
        return grouped(spread.nan) + " NaN";
    return spread.inf == 1 ? translated("1 infinity") : phrase("{} infinities", grouped(spread.inf));
}

/// The first of `values` that has NaN, or with `orInfinity` that is not finite.
int firstOf(const Graph& graph, const std::vector<int>& values, bool orInfinity) {
    const auto found = std::ranges::find_if(values, [&](int value) {
        const std::optional<Spread>& spread = graph.values[value].spread;
        return spread && (spread->nan > 0 || (orInfinity && spread->inf > 0));
    });
    return found != values.end() ? *found : none;
}

int firstResult(const Graph& graph, bool orInfinity) {
    for (const Node& node : graph.nodes)
        if (const int value = firstOf(graph, node.outputs, orInfinity); value != none)
            return value;
    return none;
}

} // namespace

std::string faultText(const std::string& node, const Spread& made) {
    return phrase("{} made {} from finite inputs", node, counted(made));
}

std::string ledToFirstNan(const std::string& cause, const std::string& node) {
    return phrase("{}, which led to the first NaN in {}", cause, node);
}

std::optional<Fault> firstFault(const Graph& graph) {
    const int firstNan = firstResult(graph, false);
    int value = firstNan != none ? firstNan : firstResult(graph, true);
    if (value == none)
        return std::nullopt;
    while (true) {
        const int producer = graph.values[value].producer;
        const Node& node = graph.nodes[producer];
        std::vector<int> causes = node.inputs;
        causes.insert(causes.end(), node.seenWrites.begin(), node.seenWrites.end());
        const int withNan = firstOf(graph, causes, false);
        const int cause = withNan != none ? withNan : firstOf(graph, causes, true);
        if (cause != none && graph.values[cause].producer != none && graph.values[cause].producer < producer) {
            value = cause;
            continue;
        }
        const Value& culprit = graph.values[cause != none ? cause : value];
        const Spread spread = culprit.spread.value_or(Spread());
        std::string message;
        if (cause != none)
            message = phrase("the weight {} of {} has {}", quote(culprit.name), node.title(), counted(spread));
        else if (node.kind == Node::Kind::Input)
            message = phrase("the input {} has {}", quote(culprit.name), counted(spread));
        else
            message = faultText(node.title(), spread);
        if (firstNan != none && spread.nan == 0)
            message = ledToFirstNan(message, graph.nodes[graph.values[firstNan].producer].title());
        return Fault{producer, cause != none ? cause : value, message};
    }
}

} // namespace loupe::graph
