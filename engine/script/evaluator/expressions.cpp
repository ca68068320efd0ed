#include "engine/ops/dispatcher.h"
#include "engine/platform/checked.h"
#include "engine/platform/text.h"
#include "engine/script/binding/members.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/binding/suggestion.h"
#include "engine/script/evaluator/evaluator.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {
namespace {

using Kind = Node::Kind;

bool isTrue(const Value& value, const Frame& frame) {
    if (frame.program->language == Language::Lua)
        return value.is<bool>() ? *value.as<bool>() : !value.isNone();
    return frame.isJavaScript() ? javascript::truthOf(value) : truthOf(value);
}

std::string importHint(std::string_view name) {
    for (const auto& [usual, statement] :
         std::initializer_list<std::pair<std::string_view, std::string_view>>{{"np", "numpy as np"},
                                                                              {"torch", "torch"},
                                                                              {"F", "torch.nn.functional as F"},
                                                                              {"tf", "tfjs as tf"},
                                                                              {"loupe", "loupe"},
                                                                              {"nn", "torch.nn as nn"},
                                                                              {"plt", "matplotlib.pyplot as plt"},
                                                                              {"math", "math"},
                                                                              {"time", "time"}})
        if (name == usual)
            return phrase("; add 'import {}'", statement);
    return {};
}

} // namespace

Value Evaluator::evaluate(const Node& node, Frame& frame) {
    const Level level(m_evaluations, deepestEvaluation);
    switch (node.kind) {
    case Kind::Constant: return node.value;
    case Kind::Name: return variable(node, frame);
    case Kind::Call: return callOf(node, frame);
    case Kind::Comparisons: return comparisons(node, frame);
    case Kind::Not: return !holds(node[0], frame);
    case Kind::Conditional: return evaluate(node[holds(node[0], frame) ? 1 : 2], frame);
    case Kind::List: return make<List>(items(node.children, frame));
    case Kind::Tuple: return make<Tuple>(items(node.children, frame));
    case Kind::Dict: return dictionary(node, frame);
    case Kind::Template:
    case Kind::Field: return text(node, frame);
    case Kind::Function: return closure(node, frame);
    case Kind::Class: return defineClass(node, frame);
    case Kind::Comprehension: return collected(node, frame);
    case Kind::Assign: return assignment(node, frame);
    case Kind::Update: return update(node, frame);
    case Kind::Import: at(node); return importModule(node.text);
    default: return operation(node, frame);
    }
}

Value Evaluator::variable(const Node& name, const Frame& frame) {
    at(name);
    if (const Value* member = frame.classScope ? frame.classScope->find(name.value) : nullptr)
        return *member;
    if (const Cell* cell = frame.find(name.text)) {
        if (const auto& content = cell->content())
            return *content;
        failAs("NameError", "the local variable '{}' has no value yet", name.text);
    }
    if (const Value* global = globalsOf(frame).findVariable(name.value, placeOf(name)))
        return *global;
    if (auto builtin = builtinNamed(name.text, frame.program->language))
        return *builtin;
    if (auto found = surroundings.find && !frame.globals ? surroundings.find(name.text) : std::nullopt)
        return *found;

    std::vector<std::string> known;
    known.reserve(frame.cells.size());
    for (const auto& cell : frame.cells)
        known.emplace_back(cell.first);
    for (const auto& entry : m_globals->entries())
        known.push_back(textOf(entry.first));
    std::ranges::move(builtinNames(frame.program->language), std::back_inserter(known));
    if (surroundings.names)
        std::ranges::move(surroundings.names(), std::back_inserter(known));
    const std::string hint = frame.program->language == Language::Python ? importHint(name.text) : "";
    failAs("NameError", "'{}' is not defined{}", elided(name.text, 200),
           hint.empty() ? suggestion(name.text, known) : hint);
}

const Value* Evaluator::findVariable(const Node& name, const Frame& frame) {
    const Cell* cell = frame.find(name.text);
    if (!cell)
        return globalsOf(frame).findVariable(name.value, placeOf(name));
    const auto& content = cell->content();
    return content ? &*content : nullptr;
}

std::int64_t Evaluator::plainInteger(const Node& node, const Frame& frame, int depth) {
    const std::int64_t bound = node.op == Operator::Multiply ? INT32_MAX : largestSize; // So that none overflows.
    const auto operand = [&](const Node& child) {
        const Value* value = child.is(Kind::Name)       ? findVariable(child, frame)
                             : child.is(Kind::Constant) ? &child.value
                                                        : nullptr;
        const std::int64_t* held = value ? value->as<std::int64_t>() : nullptr;
        const std::int64_t number = held                                  ? *held
                                    : child.is(Kind::Binary) && depth > 1 ? plainInteger(child, frame, depth - 1)
                                                                          : declined;
        return number > -bound && number < bound ? number : declined;
    };
    const std::int64_t a = frame.isJavaScript() || frame.classScope ? declined : operand(node[0]);
    const std::int64_t b = a == declined ? declined : operand(node[1]);
    if (b == declined)
        return declined;
    switch (node.op) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    case Operator::FloorDivide: return a >= 0 && b > 0 ? a / b : declined;
    case Operator::Modulo: return a >= 0 && b > 0 ? a % b : declined;
    default: return declined;
    }
}

Value Evaluator::operation(const Node& node, Frame& frame) {
    if (const std::int64_t number = node.is(Kind::Binary) ? plainInteger(node, frame) : declined; number != declined) {
        at(node);
        return number;
    }
    const Value first = evaluate(node[0], frame);
    at(node);
    switch (node.kind) {
    case Kind::Attribute: return attributeOf(first, node.text);
    case Kind::Unary: return frame.isJavaScript() ? javascript::apply(node.op, first) : apply(node.op, first);
    case Kind::And: return isTrue(first, frame) ? evaluate(node[1], frame) : first;
    case Kind::Or: return isTrue(first, frame) ? first : evaluate(node[1], frame);
    case Kind::OrIfNone: return first.isNone() ? evaluate(node[1], frame) : first;
    case Kind::Await: return Promise::awaited(first);
    case Kind::Spread: fail("items can be spread only into a call, a list or a tuple");
    default: break;
    }
    const Value second = evaluate(node[1], frame);
    const Value third = node.is(Kind::Slice) ? evaluate(node[2], frame) : Value();
    at(node);
    if (node.is(Kind::Binary))
        return frame.isJavaScript() ? javascript::apply(node.op, first, second) : apply(node.op, first, second);
    return node.is(Kind::Index) ? itemOf(first, second, frame) : make<SliceValue>(first, second, third);
}

Value Evaluator::comparisons(const Node& node, Frame& frame) {
    Value left = evaluate(node[0], frame);
    for (std::size_t next = 1;; ++next) {
        Value right = evaluate(node[next][0], frame);
        at(node[next]);
        Value outcome = apply(node[next].op, left, right);
        if (next + 1 == node.children.size() || !truthOf(outcome))
            return outcome;
        left = std::move(right);
    }
}

bool Evaluator::holds(const Node& condition, Frame& frame) {
    const Value value = evaluate(condition, frame);
    at(condition);
    return isTrue(value, frame);
}

Values Evaluator::items(std::span<const Node> nodes, Frame& frame) {
    Values values;
    values.reserve(nodes.size());
    for (const Node& node : nodes) {
        if (!node.is(Kind::Spread)) {
            values.push_back(evaluate(node, frame));
            continue;
        }
        const Value spread = evaluate(node[0], frame);
        at(node);
        std::ranges::move(itemsOf(spread), std::back_inserter(values));
        requireItems(std::ssize(values));
    }
    return values;
}

Value Evaluator::dictionary(const Node& node, Frame& frame) {
    auto dict = make<Dict>();
    for (const Node& entry : node.children) {
        const Values parts = items(entry.children, frame);
        at(entry);
        if (entry.is(Kind::Tuple))
            setItem(dict, parts[0], parts[1], frame);
        else
            for (const Value& key : itemsOf(parts[0]))
                dict->setItem(key, parts[0].object()->item(key));
    }
    return dict;
}

Value Evaluator::text(const Node& node, Frame& frame) {
    const Values parts = items(node.children, frame);
    at(node);
    if (node.is(Kind::Field) && frame.isJavaScript())
        return javascript::textOf(parts[0]);
    if (node.is(Kind::Field))
        return formatted(node.text.empty()  ? parts[0]
                         : node.text == "s" ? textOf(parts[0])
                                            : spellingOf(parts[0]),
                         textOf(parts[1]));
    std::string joined;
    for (const Value& part : parts)
        appendText(joined, textOf(part));
    return joined;
}

Value Evaluator::collected(const Node& node, Frame& frame) {
    const Value first = evaluate(node[1][1], frame); // As in Python, it does not see the comprehension's variables.
    Frame own = frame.capturedBy(node);
    own.declare(node.locals);
    Values all;
    generate(node, 1, first, own, all);
    if (node.text == "list")
        return make<List>(std::move(all));
    auto dict = make<Dict>();
    for (const Value& pair : all)
        dict->setItem(pair.as<Tuple>()->items()[0], pair.as<Tuple>()->items()[1]);
    return dict;
}

void Evaluator::generate(const Node& node, std::size_t clause, const Value& iterable, Frame& frame, Values& all) {
    const Level level(m_evaluations, deepestEvaluation);
    at(node[clause]);
    forEach(iterable, [&](const Value& item) {
        ops::currentJob().throwIfCancelled();
        assign(node[clause][0], item, frame);
        std::size_t next = clause + 1;
        for (; next < node.children.size() && !node[next].is(Kind::For); ++next)
            if (!holds(node[next], frame))
                return true;
        if (all.size() == all.capacity())
            requireItems(std::ssize(all));
        if (next == node.children.size())
            all.push_back(evaluate(node[0], frame));
        else
            generate(node, next, evaluate(node[next][1], frame), frame, all);
        return true;
    });
}

} // namespace loupe::script
