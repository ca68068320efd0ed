#include "engine/script/binding/members.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/evaluator/evaluator.h"
#include "engine/script/values/classes.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/sequences.h"

namespace loupe::script {

using Kind = Node::Kind;

Value Evaluator::itemOf(const Value& container, const Value& key, const Frame& frame) {
    if (frame.isJavaScript())
        return javascript::item(container, key);
    if (!container.object())
        failAs("TypeError", "{} cannot be indexed", container.typeName());
    return container.object()->item(key);
}

void Evaluator::setItem(const Value& container, const Value& key, const Value& value, const Frame& frame) {
    if (frame.isJavaScript())
        return javascript::setItem(container, key, value);
    if (!container.object())
        failAs("TypeError", "{} cannot be indexed", container.typeName());
    container.object()->setItem(key, value);
}

Value Evaluator::assignment(const Node& node, Frame& frame) {
    Value value = evaluate(node[0], frame);
    if (const TensorValue* tensor = value.as<TensorValue>(); tensor && node[0].is(Kind::Name) && node[1].is(Kind::Name))
        runtime().record(MemoryLog::Effect::Same, tensor->state().tensor, 0);
    for (const Node& target : std::span(node.children).subspan(1))
        assign(target, value, frame);
    return value;
}

Value Evaluator::update(const Node& node, Frame& frame) {
    const Node& target = node[0];
    if (const std::int64_t number = target.is(Kind::Name) && node.text.empty() ? plainInteger(node, frame) : declined;
        number != declined) {
        assign(target, number, frame);
        return number;
    }
    const Values place = items(target.children, frame); // Evaluated once, for both the read and the write.
    at(target);
    const auto read = [&] {
        return target.is(Kind::Index)       ? itemOf(place[0], place[1], frame)
               : target.is(Kind::Attribute) ? attributeOf(place[0], target.text)
                                            : variable(target, frame);
    };
    const auto write = [&](const Value& value) {
        if (target.is(Kind::Index))
            setItem(place[0], place[1], value, frame);
        else if (target.is(Kind::Attribute))
            setAttribute(place[0], target.text, value);
        else
            assign(target, value, frame);
    };
    Value before = read();
    const Value operand = evaluate(node[1], frame);
    at(node);
    if (String* text = before.as<String>(); text && node.op == Operator::Add && operand.is<String>()) {
        // Growing it in place keeps a loop linear. The write has the journal take its hold on it, if it needs one.
        write(before);
        if (const bool isInPlace = read().object() == text; isInPlace && text->weak_from_this().use_count() == 2) {
            text->append(*operand.as<String>());
            return before;
        }
    }
    const Value after =
        frame.isJavaScript() ? javascript::apply(node.op, before, operand) : applyInPlace(node.op, before, operand);
    write(after);
    return node.text == "after" ? before : after;
}

void Evaluator::assign(const Node& target, const Value& value, Frame& frame) {
    switch (target.kind) {
    case Kind::Name:
        if (frame.classScope)
            return frame.classScope->setItem(target.value, value);
        if (Cell* cell = frame.find(target.text))
            return cell->set(value);
        return globalsOf(frame).setVariable(target.value, value, placeOf(target));
    case Kind::Attribute:
    case Kind::Index: {
        const Values place = items(target.children, frame);
        at(target);
        return target.is(Kind::Index) ? setItem(place[0], place[1], value, frame)
                                      : setAttribute(place[0], target.text, value);
    }
    case Kind::Assign: return assign(target[1], value.isNone() ? evaluate(target[0], frame) : value, frame);
    case Kind::Dict:
        for (const Node& entry : target.children) {
            at(entry);
            if (!entry.is(Kind::Tuple))
                fail("the rest of an object cannot be gathered with ...");
            assign(entry[1], attributeOf(value, javascript::textOf(evaluate(entry[0], frame))), frame);
        }
        return;
    default: unpack(target, value, frame);
    }
}

void Evaluator::unpack(const Node& targets, const Value& value, Frame& frame) {
    at(targets);
    const auto rest = std::ranges::find(targets.children, Kind::Spread, &Node::kind);
    const bool hasRest = rest != targets.children.end();
    const std::size_t named = targets.children.size() - (hasRest ? 1 : 0);
    Values values;
    if (hasRest)
        values = itemsOf(value);
    else
        forEach(value, [&](const Value& item) { return values.push_back(item), values.size() <= named; });
    at(targets);
    if (frame.isJavaScript())
        values.resize(std::max(values.size(), named));
    else if (values.size() < named || (values.size() > named && !hasRest))
        fail("{}", values.size() < named ? phrase("there are too few values to unpack into {} names", named)
                                         : phrase("there are too many values to unpack into {} names", named));
    auto next = values.begin();
    for (const Node& target : targets.children) {
        if (!hasRest || &target != &*rest) {
            assign(target, *next++, frame);
            continue;
        }
        const auto first = std::exchange(next, next + (std::ssize(values) - static_cast<std::int64_t>(named)));
        assign(target[0], make<List>(Values(first, next)), frame);
    }
}

void Evaluator::remove(const Node& target, Frame& frame) {
    if (target.is(Kind::Name)) {
        variable(target, frame);
        if (Cell* cell = frame.find(target.text))
            return cell->set(std::nullopt);
        return globalsOf(frame).removeItem(target.value);
    }
    if (target.is(Kind::Tuple) || target.is(Kind::List))
        return void(std::ranges::for_each(target.children, [&](const Node& each) { remove(each, frame); }));
    const Values place = items(target.children, frame);
    at(target);
    if (target.is(Kind::Attribute) && place[0].is<Instance>())
        return void(callMethod(place[0], "__delattr__", {target.text}));
    if (!target.is(Kind::Index) || !place[0].object())
        fail("only a variable or an item can be deleted");
    place[0].object()->removeItem(place[1]);
}

} // namespace loupe::script
