#include "engine/ops/dispatcher.h"
#include "engine/platform/scoped_value.h"
#include "engine/script/evaluator/evaluator.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

using Kind = Node::Kind;

/// Gives a JavaScript loop's variables new cells, so that each turn's closures keep that turn's values.
void renew(const Node& loop, Frame& frame) {
    for (auto& [name, cell] : std::span(frame.cells).last(loop.locals.size())) {
        if (cell.use_count() == 1)
            continue;
        const auto content = cell->content();
        cell = make<Cell>();
        cell->set(content);
    }
}

} // namespace

Value Evaluator::run(const Node& statement, const std::shared_ptr<const Program>& program) {
    Frame frame{program};
    at(statement);
    return within(frame, [&] {
        if (statement.kind < Kind::Assign)
            return evaluate(statement, frame);
        execute(statement, frame);
        return Value();
    });
}

Evaluator::Flow Evaluator::execute(const Node& node, Frame& frame) {
    const Level level(m_evaluations, deepestEvaluation);
    ops::currentJob().throwIfCancelled();
    switch (node.kind) {
    case Kind::Block: return executeBlock(node, frame);
    case Kind::NoGrad: {
        evaluate(node[0], frame);
        const ScopedValue withoutGradients(runtime().withoutGradients, true);
        return execute(node[1], frame);
    }
    case Kind::For: return executeFor(node, frame);
    case Kind::While: return executeWhile(node, frame);
    case Kind::Break: return Flow::Break;
    case Kind::Continue: return Flow::Continue;
    case Kind::Return: frame.returned = evaluate(node[0], frame); return Flow::Return;
    case Kind::Delete: remove(node[0], frame); return Flow::Next;
    case Kind::If:
        for (std::size_t branch = 0; branch < node.children.size(); branch += 2) {
            if (branch + 1 == node.children.size())
                return execute(node[branch], frame);
            if (holds(node[branch], frame))
                return execute(node[branch + 1], frame);
        }
        return Flow::Next;
    case Kind::Assert:
        if (!holds(node[0], frame)) {
            const Value message = evaluate(node[1], frame);
            at(node);
            fail("the assertion does not hold{}", message.isNone() ? "" : ": " + textOf(message));
        }
        return Flow::Next;
    default: evaluate(node, frame); return Flow::Next;
    }
}

Evaluator::Flow Evaluator::executeBlock(const Node& node, Frame& frame) {
    frame.declare(node.locals);
    Flow flow = Flow::Next;
    for (auto statement = node.children.begin(); statement != node.children.end() && flow == Flow::Next; ++statement)
        flow = execute(*statement, frame);
    frame.cells.resize(frame.cells.size() - node.locals.size());
    return flow;
}

Evaluator::Flow Evaluator::executeFor(const Node& node, Frame& frame) {
    const Value iterable = evaluate(node[1], frame);
    at(node[1]);
    Flow flow = Flow::Next;
    forEach(iterable, [&](const Value& item) {
        renew(node, frame);
        assign(node[0], item, frame);
        flow = execute(node[2], frame);
        return flow == Flow::Next || flow == Flow::Continue;
    });
    if (flow == Flow::Break || flow == Flow::Return)
        return flow == Flow::Break ? Flow::Next : flow;
    return node.children.size() > 3 ? execute(node[3], frame) : Flow::Next;
}

Evaluator::Flow Evaluator::executeWhile(const Node& node, Frame& frame) {
    while (holds(node[0], frame)) {
        if (const Flow flow = execute(node[1], frame); flow == Flow::Break || flow == Flow::Return)
            return flow == Flow::Break ? Flow::Next : flow;
        renew(node, frame);
        execute(node[2], frame);
    }
    return node.children.size() > 3 ? execute(node[3], frame) : Flow::Next;
}

} // namespace loupe::script
