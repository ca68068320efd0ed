#include "engine/ops/reductions.h"
#include "engine/script/binding/call.h"
#include "engine/script/binding/suggestion.h"
#include "engine/script/gradients/taping.h"
#include "engine/script/recording/recorder.h"
#include "engine/script/values/dict.h"

namespace loupe::script {
namespace {

using Effect = MemoryLog::Effect;
using Slots = std::vector<std::optional<Value>>;

/// PyTorch takes NumPy's words too.
std::string_view canonical(const Binding& binding, std::string_view keyword) {
    if (!binding.rules || binding.rules->library != Library::Torch)
        return keyword;
    return keyword == "axis" ? "dim" : keyword == "keepdims" ? "keepdim" : keyword;
}

void bindKeyword(const Binding& binding, const std::string& keyword, const Value& value, Slots& slots) {
    const auto& parameters = binding.parameters;
    const auto found = std::ranges::find(parameters, canonical(binding, keyword), &Parameter::name);
    if (found != parameters.end() && found->kind != Parameter::Kind::RestKeywords) {
        std::optional<Value>& slot = slots[found - parameters.begin()];
        if (slot && (found->kind != Parameter::Kind::Rest || truthOf(*slot)))
            fail("the argument '{}' is given twice", keyword);
        slot = found->kind == Parameter::Kind::Rest ? make<Tuple>(Values{value}) : value;
    } else if (const auto rest = slots.empty() ? std::nullopt : slots.back();
               rest && parameters.back().kind == Parameter::Kind::RestKeywords) {
        rest->object()->setItem(keyword, value);
    } else {
        std::vector<std::string> known;
        std::ranges::transform(parameters, std::back_inserter(known), &Parameter::name);
        fail("there is no argument '{}'{}", keyword, suggestion(keyword, known));
    }
}

Values bound(const Binding& binding, Arguments arguments) {
    Slots slots(binding.parameters.size());
    auto next = arguments.positional.begin();
    const auto end = arguments.positional.end();
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        const Parameter::Kind kind = binding.parameters[slot].kind;
        if (kind == Parameter::Kind::Rest)
            slots[slot] = make<Tuple>(Values(std::exchange(next, end), end));
        else if (kind == Parameter::Kind::RestKeywords)
            slots[slot] = make<Dict>();
        else if (kind == Parameter::Kind::Ordinary && next != end)
            slots[slot] = std::move(*next++);
    }
    if (next != end && runtime().language == Language::Python)
        fail("there are too many arguments for ({})", binding.signature.value_or(""));
    for (const auto& [keyword, value] : arguments.keywords)
        bindKeyword(binding, keyword, value, slots);

    const bool noneIsOmitted = binding.rules && binding.rules->library == Library::Tfjs;
    Values values;
    values.reserve(slots.size());
    for (const Parameter& parameter : binding.parameters) {
        const std::optional<Value>& given = slots[values.size()];
        const auto& chosen =
            !given || (noneIsOmitted && given->isNone() && parameter.fallback) ? parameter.fallback : given;
        if (!chosen)
            fail("the argument '{}' is missing", parameter.name);
        values.push_back(*chosen);
    }
    return values;
}

bool anyNan(const std::vector<TensorValue*>& tensors) {
    return std::ranges::any_of(tensors, [](const TensorValue* each) { return ops::hasNan(each->tensor()); });
}

/// Compares what a call gives with what was there before it.
class Witness {
public:
    explicit Witness(const Call& call)
        : m_call(&call), m_firstNewStorage(Storage::nextId()), m_inputs(call.tensors()), m_target(call.target()) {
        const Alias alias = call.binding().alias;
        if (m_target) {
            m_bufferBefore = m_target->tensor().storage()->bufferId();
            m_wasShared = m_target->tensor().storage()->sharesBuffer();
            m_generationBefore = m_target->tensor().storage()->generation();
        }
        m_watchesNan =
            runtime().state.stopOnNan && alias != Alias::Created && alias != Alias::View && !anyNan(m_inputs);
    }

    void observe(const std::vector<TensorValue*>& outputs) const {
        for (const TensorValue* output : outputs)
            m_target ? recordWrite(output->tensor()) : recordResult(*output);
        if (m_watchesNan && anyNan(outputs))
            fail("the result has NaN, though no input has");
    }

private:
    void recordWrite(const Tensor& tensor) const {
        const Storage& storage = *tensor.storage();
        if (m_wasShared && storage.inMemory() && storage.bufferId() != m_bufferBefore)
            runtime().record(Effect::Unshared, tensor, storage.size());
        if (storage.generation() != m_generationBefore)
            runtime().record(Effect::InPlace, tensor, m_call->bytesWritten().value_or(tensor.bytes()));
    }

    void recordResult(const TensorValue& output) const {
        const Tensor& tensor = output.tensor();
        const Binding& binding = m_call->binding();
        if (tensor.storage()->id() < m_firstNewStorage)
            return runtime().record(std::ranges::count(m_inputs, &output) > 0 ? Effect::Same : Effect::View, tensor, 0);
        if (m_inputs.empty() || binding.alias == Alias::Created || binding.alias == Alias::Computed)
            return runtime().record(Effect::New, tensor, tensor.bytes());
        if (const Tensor& source = m_inputs.front()->tensor(); tensor.storage()->sharesBufferWith(*source.storage()))
            return runtime().record(Effect::LazyCopy, source, tensor.bytes());
        std::string reason = translated(m_call->reason());
        if (reason.empty())
            reason = binding.alias == Alias::Copy ? phrase("{} always copies", binding.fullName())
                     : binding.alias == Alias::LazyCopy
                         ? translated("a small part of a large storage is copied at once")
                         : translated("the argument has no memory that can be shared");
        runtime().record(Effect::Copy, tensor, tensor.bytes(), reason);
    }

    const Call* m_call;
    std::uint64_t m_firstNewStorage;
    std::vector<TensorValue*> m_inputs;
    TensorValue* m_target;
    std::uint64_t m_bufferBefore = 0;
    std::uint64_t m_generationBefore = 0;
    bool m_wasShared = false;
    bool m_watchesNan;
};

/// Runs the body, and does what each call that gives or changes a tensor has to.
Value withTensors(Call& call) {
    const Binding& binding = call.binding();
    std::optional<Witness> witness;
    if (runtime().memory || runtime().state.stopOnNan)
        witness.emplace(call);
    Recording recording(runtime().recorder ? call.tensors() : std::vector<TensorValue*>());
    Taping taping(call);
    Value result = binding.body(call);
    if (call.has("out") && !identical(result, call["out"].value)) {
        binding.rules->storeResult(call["out"].value, binding.rules->tensorOf(result));
        result = call["out"].value;
    }
    std::vector<TensorValue*> outputs;
    if (TensorValue* target = call.target(); target && !target->isNumpyScalar())
        outputs.push_back(target);
    else
        addTensors(result, outputs);
    const std::shared_ptr<GradFn> node = taping.finish(outputs);
    if (const ValueTag tag = recording.finish(call, outputs); node)
        node->setResult(tag);
    if (call.has("requires_grad") && call["requires_grad"].flag())
        setRequiresGrad(*outputs.front(), true);
    if (witness)
        witness->observe(outputs);
    return result;
}

} // namespace

Value Binding::invoke(Arguments arguments) const {
    try {
        Call call(*this, bound(*this, std::move(arguments)));
        return alias == Alias::NoTensor || !rules ? body(call) : withTensors(call);
    } catch (const ScriptError&) {
        throw;
    } catch (const Error& error) {
        if (name.starts_with("__"))
            throw;
        throw error.in(fullName());
    }
}

} // namespace loupe::script
