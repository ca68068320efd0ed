#include "engine/ops/elementwise.h"
#include "engine/ops/lines.h"
#include "engine/script/binding/call.h"
#include "engine/script/libraries/python/python.h"
#include "engine/script/libraries/tfjs/typed_array.h"
#include "engine/script/values/javascript.h"

namespace loupe::script::javascript {
namespace {

using tfjs::TypedArray;

Value arrayLike(const Value& model, Values items) {
    const Value list = make<List>(std::move(items));
    const TypedArray* typed = model.as<TypedArray>();
    return typed ? TypedArray::from(list, typed->values().scalar()) : list;
}

Value replaceItems(const Value& array, Values items) {
    if (TypedArray* typed = array.as<TypedArray>())
        ops::copyInto(typed->values(), arrayLike(array, std::move(items)).as<TypedArray>()->values());
    else
        Argument{array, "this", nullptr}.object<List>(translatable("an array")).edit() = std::move(items);
    return array;
}

/// Calls back for each item, until `visit(item, answer, position)` returns false.
void withAnswers(const Call& call, const std::function<bool(const Value&, const Value&)>& visit) {
    std::int64_t position = 0;
    forEach(call[0].value,
            [&](const Value& each) { return visit(each, callBack(call[1].value, {each, position++, call[0].value})); });
}

Value sorted(const Call& call) {
    const Value& array = call[0].value;
    if (const TypedArray* typed = array.as<TypedArray>(); typed && !call[1]) {
        ops::copyInto(typed->values(), ops::sort(typed->values(), 0));
        return array;
    }
    return replaceItems(array, python::mergeSorted(itemsOf(array), [&](const Value& a, const Value& b) {
                            return call[1] ? toNumber(callBack(call[1].value, {a, b})) < 0
                                           : javascript::textOf(a) < javascript::textOf(b);
                        }));
}

void addCallbacks(const Section& both) {
    both.add("forEach(self, callback)", "Calls back for each item.",
             [](Call& call) { withAnswers(call, [](const Value&, const Value&) { return true; }); });
    both.add("map|filter(self, callback)", "The callback's answers, or the items that it accepts.", [](Call& call) {
        const bool maps = call.binding().name == "map";
        Values kept;
        withAnswers(call, [&](const Value& each, const Value& answer) {
            if (maps || javascript::truthOf(answer))
                kept.push_back(maps ? answer : each);
            return true;
        });
        return arrayLike(call[0].value, std::move(kept));
    });
    both.add("some|every(self, callback)", "Whether the callback accepts some item, or each.", [](Call& call) {
        const bool some = call.binding().name == "some";
        bool outcome = !some;
        withAnswers(call,
                    [&](const Value&, const Value& answer) { return (outcome = javascript::truthOf(answer)) != some; });
        return outcome;
    });
    both.add("reduce(self, callback, initial=None)", "Folds the items into one value.", [](Call& call) {
        Value total = call[2].value;
        for (std::int64_t position = 0; const Value& each : itemsOf(call[0].value)) {
            total = position == 0 && !call[2] ? each : callBack(call[1].value, {total, each, position});
            ++position;
        }
        return total;
    });
    both.add("sort(self, compare=None)", "Sorts in place. The tensor that a typed array was read from stays as it is.",
             sorted);
}

} // namespace

void addArrays(BindingTable& table) {
    const Section global{table, "globalThis"};
    global.add("Array(length=0)", "An array of that length.",
               [](Call& call) { return script::apply(Operator::Multiply, make<List>(Values(1)), call[0].integer()); });
    global.under("Array").add("isArray(value)", "Whether it is an array.",
                              [](Call& call) { return call[0].value.is<Sequence>(); });
    global.under("Array").add("from(items, callback=None)", "An array of the items.", [](Call& call) {
        const Value& source = call[0].value;
        Values items =
            itemsOf(source.is<Dict>() ? script::apply(Operator::Multiply, make<List>(Values(1)), item(source, "length"))
                                      : source);
        for (std::int64_t position = 0; call[1] && position < std::ssize(items); ++position)
            items[position] = callBack(call[1].value, {items[position], position});
        return make<List>(std::move(items));
    });
    global.add("Float32Array|Int32Array|Uint8Array(items=0)", "A typed array of the items, or of so many zeros.",
               [](Call& call) {
                   const char letter = call.binding().name.front();
                   const Scalar type = letter == 'F' ? Scalar::Float32 : letter == 'I' ? Scalar::Int32 : Scalar::UInt8;
                   return call[0].value.object() ? TypedArray::from(call[0].value, type)
                                                 : make<TypedArray>(ops::zeros(type, {call[0].integer()}));
               });

    const Section array = global.under("Array.prototype");
    array.add("push(self, *items)", "Adds items at the end.", [](Call& call) {
        return std::ssize(applyInPlace(Operator::Add, call[0].value, call[1].value).as<Sequence>()->items());
    });
    array.add("pop(self)", "Takes the last item out.", [](Call& call) {
        Values& items = call[0].object<List>(translatable("an array")).edit();
        Value last = items.empty() ? Value() : items.back();
        items.resize(items.empty() ? 0 : items.size() - 1);
        return last;
    });
    array.add("concat(self, *arrays)", "The arrays one after another.", [](Call& call) {
        const Value all = make<List>(itemsOf(call[0].value));
        for (const Value& more : itemsOf(call[1].value))
            applyInPlace(Operator::Add, all, more.is<Sequence>() ? more : make<List>(Values{more}));
        return all;
    });

    const Section both = global.under("Array.prototype TypedArray");
    addCallbacks(both);
    both.under("Array.prototype String.prototype TypedArray")
        .add("slice(self, start=None, end=None)", "A copy of a part.", [](Call& call) {
            return call[0]
                .object<Object>(translatable("an array"))
                .item(make<SliceValue>(call[1].value, call[2].value, 1));
        });
    both.add("join(self, separator=',')", "The items as text.",
             [](Call& call) { return python::joined(itemsOf(call[0].value), call[1].text(), javascript::textOf); });
    both.add("reverse(self)", "Reverses in place.", [](Call& call) {
        const Values items = itemsOf(call[0].value);
        return replaceItems(call[0].value, {items.rbegin(), items.rend()});
    });
    both.add("fill(self, value)", "Sets every item.", [](Call& call) {
        return replaceItems(call[0].value, Values(itemsOf(call[0].value).size(), call[1].value));
    });
    both.add("indexOf|includes(self, item)", "Where an item is, or whether it is there.", [](Call& call) -> Value {
        const Values items = itemsOf(call[0].value);
        const auto found = std::ranges::find_if(items, [&](const Value& each) {
            return javascript::truthOf(javascript::apply(Operator::Is, each, call[1].value));
        });
        if (call.binding().name == "includes")
            return found != items.end();
        return found == items.end() ? -1 : found - items.begin();
    });
}

} // namespace loupe::script::javascript
