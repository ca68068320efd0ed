#include "engine/script/binding/call.h"
#include "engine/script/binding/mixing.h"
#include "engine/script/binding/suggestion.h"
#include "engine/script/binding/witness.h"
#include "engine/script/gradients/taping.h"
#include "engine/script/recording/recorder.h"
#include "engine/script/values/classes.h"
#include "engine/script/values/dict.h"

namespace loupe::script {
namespace {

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
            failAs("TypeError", "the argument '{}' is given twice", keyword);
        slot = found->kind == Parameter::Kind::Rest ? make<Tuple>(Values{value}) : value;
    } else if (const auto rest = slots.empty() ? std::nullopt : slots.back();
               rest && parameters.back().kind == Parameter::Kind::RestKeywords) {
        rest->object()->setItem(keyword, value);
    } else {
        std::vector<std::string> known;
        std::ranges::transform(parameters, std::back_inserter(known), &Parameter::name);
        failAs("TypeError", "there is no argument '{}'{}", keyword, suggestion(keyword, known));
    }
}

/// Whether the arguments, followed by defaults, are just what the parameters take.
bool bindsInOrder(const Binding& binding, const Arguments& arguments) {
    const std::size_t given = arguments.positional.size();
    if (!arguments.keywords.empty() || given > binding.parameters.size() ||
        (binding.rules && binding.rules->library == Library::Tfjs))
        return false;
    for (std::size_t slot = 0; const Parameter& parameter : binding.parameters)
        if (slot++ < given ? parameter.kind != Parameter::Kind::Ordinary : !parameter.fallback)
            return false;
    return true;
}

Values bound(const Binding& binding, Arguments arguments) {
    if (bindsInOrder(binding, arguments)) {
        Values& values = arguments.positional;
        for (Value& value : values)
            if (binding.rules && value.is<Instance>())
                value = Value(containerOr(value));
        values.reserve(binding.parameters.size());
        for (const Parameter& parameter : std::span(binding.parameters).subspan(values.size()))
            values.push_back(parameter.fallback.value_or(Value()));
        return std::move(values);
    }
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
        failAs("TypeError", "there are too many arguments for ({})", binding.signature.value_or(""));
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
            failAs("TypeError", "the argument '{}' is missing", parameter.name);
        values.push_back(binding.rules ? containerOr(*chosen) : *chosen);
    }
    return values;
}

/// Runs the body, and does what each call that gives or changes a tensor has to.
Value withTensors(Call& call) {
    const Binding& binding = call.binding();
    std::optional<Witness> witness;
    if (Witness::isNeeded())
        witness.emplace(binding.fullName(), binding.alias, call.tensors(), call.target());
    Recording recording(runtime().recorder ? call.tensors() : std::vector<TensorValue*>());
    Taping taping(call);
    Value result = binding.body(call);
    if (binding.rules->library == Library::NumPy)
        result = asCallersLibraryHasIt(call, std::move(result));
    if (call.has("out") && !identical(result, call["out"].value)) {
        binding.rules->storeResult(call["out"].value, binding.rules->tensorOf(result));
        result = call["out"].value;
    }
    std::vector<TensorValue*> outputs;
    if (TensorValue* target = call.target(); target && !target->isNumpyScalar())
        outputs.push_back(target);
    else
        addTensors(result, outputs);
    if (binding.rules->library == Library::Torch && binding.alias == Alias::View && result.is<Tuple>())
        for (TensorValue* output : outputs)
            output->edit().creation = TensorValue::Creation::OneOfSeveral;
    const std::shared_ptr<GradFn> node = taping.finish(outputs);
    if (const ValueTag tag = recording.finish(call, outputs); node)
        node->setResult(tag);
    if (call.has("requires_grad") && call["requires_grad"].flag())
        setRequiresGrad(*outputs.front(), true);
    if (witness)
        witness->observe(outputs, call.reason(), call.bytesWritten());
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
        const bool isOfTorch = rules && rules->library == Library::Torch;
        const bool isOfAxis = rules && !isOfTorch && !name.starts_with("__") && name != "take";
        const ClassedError classed(error, error.kind() != Error::Kind::Input ? ""
                                          : dynamic_cast<const ops::OutOfRange*>(&error)
                                              ? (isOfAxis ? "AxisError" : "IndexError")
                                          : isOfTorch             ? "RuntimeError"
                                          : prefix == "np.linalg" ? "LinAlgError"
                                                                  : "");
        if (name.starts_with('_') || prefix.starts_with('_') || classed.exception() || runtime().compositeDepth > 0)
            throw ClassedError(classed);
        throw classed.in(fullName());
    }
}

} // namespace loupe::script
