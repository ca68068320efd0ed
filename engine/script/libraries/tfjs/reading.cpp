#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/tfjs/tfjs.h"
#include "engine/script/libraries/tfjs/typed_array.h"

namespace loupe::script::tfjs {
namespace {

/// A tensor that can be written to. What becomes a tensor is a copy.
class TensorBuffer final : public Object {
public:
    explicit TensorBuffer(const Tensor& tensor)
        : shape(tensor.shape()), type(tensor.scalar()), values(make<TypedArray>(snapshotOf(tensor))) {}

    std::string_view typeName() const override { return "TensorBuffer"; }
    void declareHeld(ReachableMemory& reachable) const override { reachable.add(values); }

    std::int64_t positionAt(const Index& location) const {
        const bool ofScalar = shape.empty() && location == Index{0};
        if (!ofScalar && !std::ranges::equal(location, shape, [](std::int64_t at, std::int64_t length) {
                return at >= 0 && at < length;
            }))
            fail("{} is no place in a buffer of shape {}", ops::tupleText(location), ops::tupleText(shape));
        return ofScalar ? 0 : positionOf(shape, location);
    }

    const Shape shape;
    const Scalar type;
    const Value values;
};

TensorBuffer& bufferIn(const Call& call) {
    return call[0].object<TensorBuffer>(translatable("a buffer"));
}

Value bufferOf(const Tensor& tensor) {
    if (tensor.scalar() == Scalar::Complex64)
        fail("there are no buffers of complex64; use tf.real and tf.imag");
    return make<TensorBuffer>(tensor);
}

Value dataOf(const Tensor& tensor) {
    return make<TypedArray>(snapshotOf(tensor));
}

Value listsOf(const Tensor& tensor) {
    if (tensor.scalar() != Scalar::Complex64)
        return nestedLists(tensor, numberOf);
    Shape halves = tensor.rank() == 0 ? Shape{1} : tensor.shape();
    halves.back() *= 2;
    return nestedLists(ops::reshape(snapshotOf(tensor), halves), numberOf);
}

/// Binds a read, and the one that JavaScript waits for.
void addRead(const Section& tensor, std::string_view name, std::string_view summary, Value (*read)(const Tensor&)) {
    tensor.add(fmt::format("{}Sync(x)", name), summary, [read](Call& call) { return read(call.self()); });
    tensor.add(fmt::format("{}(x)", name), fmt::format("As {}Sync. In JavaScript, a promise of that.", name),
               [read](Call& call) {
                   const Value result = read(call.self());
                   return runtime().language == Language::JavaScript ? Promise::of(result) : result;
               });
}

void addBuffers(const Section& buffer) {
    buffer.under("tf").add(
        "buffer(shape, dtype='float32', values=None)", "A tensor that can be written to.", [](Call& call) {
            const Scalar type = typeOf(call[1]);
            const Shape shape = call[0].integers();
            return bufferOf(call[2] ? ops::reshape(ops::cast(tensorOf(call[2].value, type), type), shape)
                                    : ops::zeros(type, shape));
        });
    buffer.add("shape", "The length of each axis.",
               [](Call& call) { return make<List>(valuesOf(bufferIn(call).shape)); });
    buffer.add("dtype", "The element type.", [](Call& call) { return nameOf(bufferIn(call).type); });
    buffer.add("size", "The number of elements.", [](Call& call) { return elementCount(bufferIn(call).shape); });
    buffer.add("rank", "The number of axes.", [](Call& call) { return std::ssize(bufferIn(call).shape); });
    buffer.add("values", "Its own elements, flat.", [](Call& call) { return bufferIn(call).values; });
    buffer.add("get(buffer, *locs)", "One element.", [](Call& call) {
        return bufferIn(call).values.object()->item(bufferIn(call).positionAt(call[1].integers()));
    });
    buffer.add("set(buffer, value, *locs)", "Sets one element.", [](Call& call) {
        bufferIn(call).values.object()->setItem(bufferIn(call).positionAt(call[2].integers()), call[1].value);
    });
    buffer.add("locToIndex(buffer, locs)", "The flat position of a place.",
               [](Call& call) { return bufferIn(call).positionAt(call[1].integers()); });
    buffer.add("indexToLoc(buffer, index)", "The place of a flat position.", [](Call& call) {
        const Shape& shape = bufferIn(call).shape;
        return make<List>(valuesOf(indexAt(shape, positionIn(elementCount(shape), call[1].integer()))));
    });
    buffer.add("toTensor(buffer)", Alias::Created, "A tensor with a copy of its values.", [](Call& call) {
        const TensorBuffer& source = bufferIn(call);
        return ops::reshape(tensorOf(source.values, source.type), source.shape);
    });
}

} // namespace

void addReading(BindingTable& table) {
    const Section tensor = section(table, "tf.Tensor");
    // These can be asked of a disposed tensor too.
    const auto held = [](const Call& call) -> const Tensor& { return call[0].tensorValue().state().tensor; };
    tensor.add("shape", "The length of each axis.",
               [=](Call& call) { return make<List>(valuesOf(held(call).shape())); });
    tensor.add("dtype", "The element type.", [=](Call& call) { return held(call).type().name(); });
    tensor.add("rank", "The number of axes.", [=](Call& call) { return held(call).rank(); });
    tensor.add("size", "The number of elements.", [=](Call& call) { return held(call).count(); });

    addRead(tensor, "data", "A typed array with a snapshot of the values.", dataOf);
    addRead(tensor, "array", "The values as nested lists.", listsOf);
    addRead(tensor, "buffer", "A buffer with a snapshot of the values.", bufferOf);
    tensor.under("tf tf.Tensor").add("print(x, verbose=False)", "Prints the values.", [](Call& call) {
        runtime().print(spell(call.self(), call[1].flag()) + '\n');
    });
    tensor.add("toString|__repr__(x, verbose=False)", "The values as text.",
               [](Call& call) { return spell(call.self(), call[1].flag()); });
    addBuffers(tensor.under("TensorBuffer"));
}

} // namespace loupe::script::tfjs
