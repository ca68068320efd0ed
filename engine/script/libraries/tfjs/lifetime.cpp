#include "engine/script/libraries/tfjs/tfjs.h"
#include "engine/script/values/dict.h"

#include <unordered_set>

namespace loupe::script::tfjs {
namespace {

using Objects = std::unordered_set<Object*>;

/// Everything in `value`, however deep.
void collect(const Value& value, Objects& reached) {
    if (!value.object() || !reached.insert(value.object()).second)
        return;
    const Descent descent;
    if (const Sequence* sequence = value.as<Sequence>())
        for (const Value& item : sequence->items())
            collect(item, reached);
    if (const Dict* dict = value.as<Dict>())
        for (const auto& entry : dict->entries())
            collect(entry.second, reached);
    if (const Record* record = value.as<Record>())
        for (const auto& field : record->fields())
            collect(field.second, reached);
}

/// Disposes what was made in the innermost scope. What `result` holds moves to the scope around it.
void closeScope(const Value& result) {
    auto& scopes = runtime().tidyScopes;
    const Values made = std::move(scopes.back());
    scopes.pop_back();
    Objects returned;
    collect(result, returned);
    for (const Value& each : made) {
        TensorValue& tensor = *each.as<TensorValue>();
        if (!tensor.state().kept && !returned.contains(&tensor))
            tensor.dispose();
        else if (!scopes.empty())
            scopes.back().push_back(each);
    }
}

} // namespace

Value tidied(const std::function<Value()>& work) {
    runtime().tidyScopes.emplace_back();
    Value result;
    try {
        result = work();
    } catch (const Cancelled&) {
        runtime().tidyScopes.pop_back();
        throw;
    } catch (...) {
        closeScope({});
        throw;
    }
    closeScope(result);
    return result;
}

void addLifetime(BindingTable& table) {
    const Section tf = section(table, "tf");
    tf.add("tidy(nameOrFn, fn=None)", "Calls a function, and disposes the tensors that it made and did not return.",
           [](Call& call) { return tidied([&] { return callBack(call[call[1] ? 1 : 0].value, {}); }); });
    tf.add("keep(result)", "Saves a tensor from tidy.", [](Call& call) {
        call[0].tensorValue().edit().kept = true;
        return call[0].value;
    });
    tf.under("tf tf.Tensor").add("dispose(container)", "Lets go of the memory of each tensor in it.", [](Call& call) {
        Objects reached;
        collect(call[0].value, reached);
        for (Object* object : reached)
            if (auto* tensor = dynamic_cast<TensorValue*>(object); tensor && tensor->library() == Library::Tfjs)
                tensor->dispose();
    });
    tf.under("tf.Tensor").add("isDisposed", "Whether it was disposed.", [](Call& call) {
        return call[0].tensorValue().state().disposed;
    });
    tf.add("memory()", "How many tensors are not disposed, and their bytes.", [](Call&) {
        const Runtime::State& state = runtime().state;
        return make<Record>(
            Record::Fields{{"numTensors", state.undisposedTensors}, {"numBytes", state.undisposedBytes}});
    });
    tf.add("enableDebugMode()", "Stops at the first op that makes a NaN.",
           [](Call&) { runtime().state.stopOnNan = true; });
    tf.add("ready()", "Does nothing: the back end is ready from the start.",
           [](Call&) { return runtime().language == Language::JavaScript ? Promise::of({}) : Value(); });
}

} // namespace loupe::script::tfjs
