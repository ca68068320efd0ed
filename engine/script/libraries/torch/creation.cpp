#include "engine/script/binding/members.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/torch/torch.h"
#include "engine/script/random/random_source.h"

#include <numbers>

namespace loupe::script::torch {
namespace {

using enum Alias;

constexpr std::string_view options = "dtype=None, device=None, requires_grad=False";

std::string withOptions(std::string_view start) {
    return fmt::format("{}, {})", start, options);
}

Tensor copyAs(const Tensor& tensor, Scalar type) {
    return ops::copy(tensor, type, orderOfResult({tensor}));
}

Tensor fromData(const Value& value, std::optional<Scalar> type) {
    if (const TensorValue* held = value.as<TensorValue>())
        return copyAs(requireTorchStrides(held->tensor()), type.value_or(held->tensor().scalar()));
    const Nested data(value);
    if (type) {
        data.check(requireConvertible, *type);
        return data.tensor(*type);
    }
    if (const auto plain = data.plainClass())
        type = defaultType(*plain, Scalar::Float32);
    for (const Scalar each : data.tensorTypes())
        type = promoted(type.value_or(each), each, IntegerRule::FollowFloats);
    return data.tensor(type.value_or(Scalar::Float32));
}

Value asTensor(Call& call) {
    const TensorValue* held = call[0].value.as<TensorValue>();
    const auto type = typeIn(call);
    if (!held || held->isNumpyScalar() || held->library() == Library::Tfjs)
        return call.give(fromData(call[0].value, type));
    if (type && type != held->tensor().scalar())
        return call.copied(fromData(call[0].value, type), translatable("the type changes"));
    return held->library() == Library::Torch ? call[0].value : call.give(requireTorchStrides(held->tensor()));
}

Tensor blankLike(const Call& call) {
    const Tensor model = call.self();
    return ops::zeros(typeIn(call).value_or(model.scalar()), model.shape(), orderOfResult({model}));
}

Tensor filled(Tensor tensor, const Tensor& value) {
    ops::copyInto(tensor, value);
    return tensor;
}

Scalar floatsIn(const Call& call) {
    return typeIn(call).value_or(Scalar::Float32);
}

void addFromData(const Section& torch) {
    torch.add(withOptions("tensor(data, *"), Copy, "A tensor with a copy of the data.", [](Call& call) {
        call.passesGradient = false;
        return fromData(call[0].value, typeIn(call));
    });
    torch.add("as_tensor(data, dtype=None, device=None)", ViewElseCopy,
              "A tensor on the data's own memory, unless the type must change.", asTensor);
    torch.add("from_numpy(ndarray)", View, "A tensor on an array's memory.", [](Call& call) {
        if (call[0].value.typeName() != "ndarray" || call[0].tensorValue().isNumpyScalar())
            fail("a NumPy array is needed, not {}", call[0].value.is<TensorValue>()
                                                        ? translated("a scalar or a tensor")
                                                        : std::string(call[0].value.typeName()));
        return requireTorchStrides(call[0].tensorValue().tensor());
    });
    torch.under("Tensor").add(
        "__new__(*data)", Created, "A float32 tensor of the data, or of zeros in that shape.", [](Call& call) {
            const Values given = itemsOf(call[0].value);
            return given.size() == 1 && given.front().object()
                       ? fromData(given.front(), Scalar::Float32)
                       : ops::zeros(Scalar::Float32, given.empty() ? Shape{0} : call[0].integers());
        });
    torch.add("complex(real, imag)", Computed, "Complex numbers of two halves.", [](Call& call) {
        const Scalar type = sameType({call[0].tensor(), call[1].tensor()});
        if (type != Scalar::Float32 && type != Scalar::Float64)
            fail("the halves must be float32 or float64, not {}", nameOf(type));
        return ops::complex(complexTypeOf(type), call[0].tensor(), call[1].tensor());
    });
}

void addFilled(const Section& torch) {
    torch.add(withOptions("zeros|empty(*size"), Created, "A tensor of zeros.",
              [](Call& call) { return ops::zeros(floatsIn(call), call[0].integers()); });
    torch.add(withOptions("ones(*size"), Created, "A tensor of ones.",
              [](Call& call) { return ops::full(floatsIn(call), call[0].integers(), true); });
    torch.add(withOptions("full(size, fill_value, *"), Created, "A tensor of one value.", [](Call& call) {
        const Scalar type =
            typeIn(call).value_or(defaultType(classOf(ops::typeOfNumber(call[1].number())), Scalar::Float32));
        return filled(ops::zeros(type, call[0].integers()), fillValue(call[1], type));
    });
    torch.add(withOptions("zeros_like|empty_like(input, *"), Created, "Zeros, shaped and laid out like a tensor.",
              blankLike);
    torch.add(withOptions("ones_like(input, *"), Created, "Ones, shaped and laid out like a tensor.",
              [](Call& call) { return filled(blankLike(call), ops::scalar(true)); });
    torch.add(withOptions("full_like(input, fill_value, *"), Created, "One value, shaped and laid out like a tensor.",
              [](Call& call) {
                  const Tensor blank = blankLike(call);
                  return filled(blank, fillValue(call[1], blank.scalar()));
              });
    torch.add(withOptions("eye(n, m=None, *"), Created, "Ones on the diagonal.",
              [](Call& call) { return ops::eye(floatsIn(call), call[0].integer(), call[call[1] ? 1 : 0].integer()); });
    torch.add(withOptions("arange(start=None, end=None, step=1, *"), Created, "Numbers up to an end, in equal steps.",
              [](Call& call) {
                  const bool fromZero = !call[0] || !call[1];
                  const ops::Number start = fromZero ? std::int64_t{0} : call[0].number();
                  const Argument end = call[call[1] ? 1 : 0];
                  if ((end.real() - (fromZero ? 0 : call[0].real())) * call[2].real() < 0)
                      fail("the step leads away from the end");
                  const bool whole =
                      ops::isWhole(start) && ops::isWhole(end.number()) && ops::isWhole(call[2].number());
                  return ops::range(typeIn(call).value_or(whole ? Scalar::Int64 : Scalar::Float32), start, end.number(),
                                    call[2].number());
              });
    torch.add(withOptions("linspace(start, end, steps, *"), Created, "So many evenly spaced numbers.", [](Call& call) {
        return ops::evenlySpaced(floatsIn(call), call[0].real(), call[1].real(), call[2].integer(), true);
    });
}

std::shared_ptr<RandomSource> sourceOf(const Call& call) {
    if (!call.has("generator"))
        return RandomSource::of(Library::Torch);
    const Value source = attributeOf(call["generator"].value, "_source");
    return std::static_pointer_cast<RandomSource>(
        Argument{source, "generator", &rules}.object<RandomSource>(translatable("a generator")).shared_from_this());
}

/// A complex one has two halves, each with half the variance.
Tensor normalOf(const Call& call, Scalar type, Shape shape) {
    if (classOf(type) != TypeClass::Complex)
        return sourceOf(call)->normal(type, shape);
    shape.push_back(2);
    const Tensor halves = ops::map(ops::Function::Divide, realTypeOf(type),
                                   {sourceOf(call)->normal(realTypeOf(type), shape), ops::scalar(std::numbers::sqrt2)});
    return ops::select(ops::reinterpret(halves, type), halves.rank() - 1, 0);
}

void addRandom(const Section& torch) {
    torch.add("manual_seed(seed)", "From here on, the random numbers are those of PyTorch's CPU for that seed.",
              [](Call& call) {
                  RandomSource::seed(Library::Torch, static_cast<std::uint64_t>(call[0].integer()));
                  return attributeOf(importModule("torch"), "default_generator");
              });
    torch.add(withOptions("rand(*size, generator=None"), Created, "Uniform random numbers from 0 up to 1.",
              [](Call& call) { return sourceOf(call)->uniform(floatsIn(call), call[0].integers()); });
    torch.add(withOptions("randn(*size, generator=None"), Created, "Normal random numbers.",
              [](Call& call) { return normalOf(call, floatsIn(call), call[0].integers()); });
    torch.add(withOptions("rand_like|randn_like(input, *"), Created, "Random numbers, shaped like a tensor.",
              [](Call& call) {
                  const Tensor blank = blankLike(call);
                  return filled(blank, call.binding().name == "rand_like"
                                           ? sourceOf(call)->uniform(blank.scalar(), blank.shape())
                                           : normalOf(call, blank.scalar(), blank.shape()));
              });
    torch.add(withOptions("randint(low=None, high=None, size=None, *, generator=None"), Created, "Random integers.",
              [](Call& call) {
                  const bool fromZero = !call[0] || !call[1] || !call[2];
                  return sourceOf(call)->integers(typeIn(call).value_or(Scalar::Int64),
                                                  call[call[2] ? 2 : 1].integers(), fromZero ? 0 : call[0].integer(),
                                                  call[fromZero && call[0] ? 0 : 1].integer());
              });
    torch.add(withOptions("randperm(n, *, generator=None"), Created, "The numbers below n, in a random order.",
              [](Call& call) {
                  return ops::cast(sourceOf(call)->permutation(call[0].integer()),
                                   typeIn(call).value_or(Scalar::Int64));
              });
}

void addConstants(const Section& torch) {
    using enum Scalar;
    const auto addType = [&](std::string_view name, Scalar type) {
        torch.constant(name, "An element type.", make<TypeValue>(Library::Torch, type));
    };
    for (const Scalar type : {Bool, Int8, Int16, Int32, Int64, UInt8, Float8E4M3FN, Float8E5M2, Float16, BFloat16,
                              Float32, Float64, Complex64, Complex128})
        addType(nameOf(type), type);
    addType("int", Int32);
    addType("long", Int64);
    addType("short", Int16);
    addType("cfloat", Complex64);
    addType("cdouble", Complex128);
    addType("half", Float16);
    addType("float", Float32);
    addType("double", Float64);
    torch.constant("pi", "π", std::numbers::pi);
    torch.constant("nan", "Not a number.", std::numeric_limits<double>::quiet_NaN());
    torch.constant("inf", "Infinity.", std::numeric_limits<double>::infinity());
    for (const std::string_view format : {"contiguous_format", "channels_last", "preserve_format"})
        torch.constant(format, "A memory format.", fmt::format("torch.{}", format));
    torch.constant("dtype", "The class of element types.", make<ClassValue>("dtype"));
    torch.constant("Tensor", "The class of tensors.", make<ClassValue>("Tensor"));
    torch.under("torch.nn").constant("functional", "The module that is known as F.", make<Module>("F"));
}

} // namespace

void addCreation(BindingTable& table) {
    for (const auto add : {addFromData, addFilled, addRandom, addConstants})
        add(section(table));
}

} // namespace loupe::script::torch
