#include "engine/script/binding/runtime.h"

#include "engine/ops/dispatcher.h"

#include <random>
#include <utility>

namespace loupe::script {
namespace {

thread_local Runtime* inUse = nullptr;

} // namespace

Runtime::Use::Use(Runtime& runtime) : m_outer(std::exchange(inUse, &runtime)) {}

Runtime::Use::~Use() {
    inUse = m_outer;
}

Runtime::Runtime() {
    std::random_device entropy;
    for (ops::RandomStream& stream : state.random)
        stream.seed = entropy();
}

bool Runtime::runCallback() {
    if (dueCallbacks.empty())
        return false;
    ops::currentJob().throwIfCancelled();
    const std::function<void()> callback = std::move(dueCallbacks.front());
    dueCallbacks.pop_front();
    callback();
    return true;
}

Runtime& runtime() {
    if (!inUse)
        throw std::logic_error("a binding was called on a thread that has no runtime");
    return *inUse;
}

std::shared_ptr<Promise> Promise::of(const Value& value) {
    auto promise = make<Promise>();
    promise->resolve(value);
    return promise;
}

void Promise::resolve(const Value& value) {
    if (Promise* other = value.as<Promise>())
        return other->then(
            [self = Value(shared_from_this())](const Value& result) { self.as<Promise>()->resolve(result); });
    m_result = value;
    for (auto& callback : std::exchange(m_waiting, {}))
        then(std::move(callback));
}

void Promise::then(std::function<void(const Value&)> callback) {
    if (m_result)
        runtime().dueCallbacks.emplace_back([due = std::move(callback), result = *m_result] { due(result); });
    else
        m_waiting.push_back(std::move(callback));
}

Value Promise::awaited(const Value& value) {
    const Promise* promise = value.as<Promise>();
    if (!promise)
        return value;
    for (std::size_t due = runtime().dueCallbacks.size(); due > 0; --due)
        runtime().runCallback();
    while (true) {
        if (promise->m_result)
            return *promise->m_result;
        if (!runtime().runCallback())
            fail("this promise waits for itself");
    }
}

} // namespace loupe::script
