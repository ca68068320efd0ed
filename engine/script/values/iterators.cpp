#include "engine/script/values/iterators.h"

#include "engine/ops/dispatcher.h"
#include "engine/script/values/classes.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"

namespace loupe::script {
namespace {

std::optional<Value> nextByPosition(Values& state) {
    Object& sequence = *state[0].object();
    const std::int64_t position = integerOf(state[1]);
    if (position >= sequence.length().value_or(0))
        return std::nullopt;
    state[1] = position + 1;
    return sequence.item(position);
}

std::optional<Value> nextInRange(Values& state) {
    const RangeValue& range = *state[0].as<RangeValue>();
    const std::int64_t position = *state[1].as<std::int64_t>();
    if (position >= range.length())
        return std::nullopt;
    state[1] = position + 1;
    return range.at(position);
}

std::optional<Value> nextUntilIndexError(Values& state) {
    const Value position = std::exchange(state[1], integerOf(state[1]) + 1);
    return unlessRaising("IndexError", [&] { return state[0].object()->item(position); });
}

std::optional<Value> nextByMethod(Values& state) {
    return unlessRaising("StopIteration", [&] { return state[0].as<Instance>()->require("__next__"); });
}

} // namespace

void Iterator::forEach(const Visitor& visit) {
    for (std::optional<Value> item = next(); item && visit(*item); item = next())
        ops::currentJob().throwIfCancelled();
}

std::optional<Value> Stream::next() {
    return m_step(Journal::changing(*this, m_state));
}

void Stream::declareHeld(ReachableMemory& reachable) const {
    for (const Value& each : m_state)
        reachable.add(each);
}

std::shared_ptr<Iterator> iteratorOf(const Value& iterable) {
    const Descent descent;
    if (Iterator* iterator = iterable.as<Iterator>())
        return std::static_pointer_cast<Iterator>(iterator->shared_from_this());
    if (const Instance* instance = iterable.as<Instance>()) {
        if (const std::optional<Value> made = instance->attempt("__iter__"))
            return made->is<Instance>() ? make<Stream>("iterator", Values{*made}, nextByMethod) : iteratorOf(*made);
        if (instance->container().object())
            return iteratorOf(instance->container());
        if (instance->type().find("__getitem__"))
            return make<Stream>("iterator", Values{iterable, 0}, nextUntilIndexError);
        failAs("TypeError", "{} has no items to go through", iterable.typeName());
    }
    if (iterable.is<RangeValue>())
        return make<Stream>("iterator", Values{iterable, 0}, nextInRange);
    const bool hasPositions = iterable.is<Sequence>() || iterable.is<String>() ||
                              (iterable.typeName() == "ndarray" && iterable.object()->length());
    return make<Stream>("iterator", Values{hasPositions ? iterable : make<List>(itemsOf(iterable)), 0}, nextByPosition);
}

std::optional<Value> unlessRaising(std::string_view className, const std::function<Value()>& work) try {
    return work();
} catch (const ClassedError& error) {
    const auto* raised = dynamic_cast<const Instance*>(error.exception().get());
    if (raised ? raised->type().inherits(className) : error.className() == className)
        return std::nullopt;
    throw;
}

} // namespace loupe::script
