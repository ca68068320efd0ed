#include "engine/ops/elementwise.h"
#include "engine/ops/host.h"
#include "engine/platform/text.h"
#include "engine/script/binding/members.h"
#include "engine/script/libraries/common/nested.h"
#include "engine/script/libraries/numpy/numpy.h"
#include "engine/script/values/spelling.h"
#include "engine/tensor/sharing/overlap.h"

namespace loupe::script::numpy {
namespace {

class Flags final : public Object {
public:
    explicit Flags(Value array) : m_array(std::move(array)) {}

    TensorValue& array() const { return *m_array.as<TensorValue>(); }

    std::string_view typeName() const override { return "ndarray.flags"; }

    std::string spelling() const override {
        std::string text;
        for (const std::string_view name : {"C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE"})
            text += fmt::format("  {} : {}\n", name, textOf(flag(name)));
        return text;
    }

    Value item(const Value& key) override { return flag(textOf(key)); }

private:
    Value flag(std::string_view name) const {
        return attributeOf(std::const_pointer_cast<Object>(shared_from_this()), lowered(name));
    }

    Value m_array;
};

void setWriteable(TensorValue& array, bool writeable) {
    if (const TensorValue* base = array.base().as<TensorValue>(); writeable && base && !base->state().writeable)
        fail("a view of a read-only array cannot be made writeable");
    array.edit().writeable = writeable;
}

void addFlags(const Section& flags) {
    const auto array = [](const Call& call) -> TensorValue& {
        return call[0].object<Flags>(translatable("flags")).array();
    };
    flags.add("c_contiguous|contiguous", "Whether it is packed in row-major order.",
              [=](Call& call) { return array(call).tensor().isRowMajor(); });
    flags.add("f_contiguous", "Whether it is packed in column-major order.",
              [=](Call& call) { return isColumnMajor(array(call).tensor()); });
    flags.add("owndata", "Whether it is no view.", [=](Call& call) { return array(call).base().isNone(); });
    flags.add("writeable", "Whether it can be written to.",
              [=](Call& call) { return array(call).state().writeable && !array(call).isNumpyScalar(); });
    flags.add("writeable=(self, value)", "", [=](Call& call) { setWriteable(array(call), call[1].flag()); });
}

bool sharesMemory(const Call& call) {
    const Tensor a = call[0].tensor();
    const Tensor b = call[1].tensor();
    if (call.binding().name == "may_share_memory")
        return a.storage() == b.storage() && a.count() > 0 && b.count() > 0 && a.extent().begin < b.extent().end &&
               b.extent().begin < a.extent().end;
    const Overlap answer = overlap(a, b, 100 * defaultOverlapWork);
    if (answer == Overlap::Undecided)
        failLimit("these strides take too much work to decide");
    return answer == Overlap::Yes;
}

} // namespace

void addAttributes(BindingTable& table) {
    const Section array = section(table, "ndarray");
    array.add("shape", "The length of each axis.",
              [](Call& call) { return make<Tuple>(valuesOf(call.self().shape())); });
    array.add("strides", "The bytes from one element to the next, along each axis.",
              [](Call& call) { return make<Tuple>(valuesOf(call.self().layout().strides)); });
    array.add("ndim", "The number of axes.", [](Call& call) { return call.self().rank(); });
    array.add("size", "The number of elements.", [](Call& call) { return call.self().count(); });
    array.add("dtype", "The element type.",
              [](Call& call) { return make<TypeValue>(Library::NumPy, call.self().scalar()); });
    array.add("itemsize", "The bytes of one element.", [](Call& call) { return call.self().type().size(); });
    array.add("nbytes", "The bytes of all elements.", [](Call& call) { return call.self().bytes(); });
    array.add("base", "For a view, the array that owns its memory.",
              [](Call& call) { return call[0].tensorValue().base(); });
    array.add("flags", "How it is laid out, and whether it can be written to.",
              [](Call& call) { return make<Flags>(call[0].value); });
    array.add("setflags(a, write)", "Allows or forbids writing.",
              [](Call& call) { setWriteable(call[0].tensorValue(), call[1].flag()); });
    addFlags(array.under("ndarray.flags"));

    array.add("item(a, *index)", "One element as a plain number.", [](Call& call) {
        const Index index = call[1].integers();
        Tensor part = index.size() == 1 ? ops::reshape(call.self(), {-1}) : call.self();
        for (const std::int64_t position : index)
            part = ops::select(part, ops::axisOf(0, part.rank()), position);
        return valueOf(ops::item(part));
    });
    array.add("tolist(a)", "The values as nested lists.", [](Call& call) { return nestedLists(call.self()); });
    array.add("__repr__(a)", "", [](Call& call) { return spell(call[0].tensorValue()); });
    array.add("__str__(a)", "", [](Call& call) { return print(call[0].tensorValue()); });

    const Section np = section(table);
    np.constant("ndarray", "The class of arrays.", make<ClassValue>("ndarray"));
    np.add("shares_memory(a, b)", "Whether two arrays have a byte in common.", sharesMemory);
    np.add("may_share_memory(a, b)", "Whether the spans of two arrays meet.", sharesMemory);
}

} // namespace loupe::script::numpy
