#include "engine/script/binding/call.h"
#include "engine/script/binding/members.h"
#include "engine/script/libraries/python/python.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/spelling.h"

#include <cmath>
#include <numbers>

namespace loupe::script::javascript {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

std::string json(const Value& value) {
    const Descent descent;
    if (const Sequence* array = value.as<Sequence>())
        return '[' + python::joined(array->items(), ",", json) + ']';
    if (const Dict* object = value.as<Dict>()) {
        Values entries;
        for (const auto& [key, each] : object->entries())
            entries.emplace_back(json(javascript::textOf(key)) + ":" + json(each));
        return '{' + python::joined(entries, ",", script::textOf) + '}';
    }
    if (value.object())
        return fmt::format("{:?}", javascript::textOf(value));
    return value.isReal() && std::isfinite(realOf(value)) ? javascript::textOf(value) : "null";
}

void addMath(const Section& math) {
    using Unary = double (*)(double);
    for (const auto& [name, function] : std::initializer_list<std::pair<std::string_view, Unary>>{
             {"abs", std::abs},
             {"floor", std::floor},
             {"ceil", std::ceil},
             {"trunc", std::trunc},
             {"sqrt", std::sqrt},
             {"exp", std::exp},
             {"log", std::log},
             {"sin", std::sin},
             {"cos", std::cos},
             {"tanh", std::tanh},
             {"round", [](double x) { return std::floor(x + 0.5); }}})
        math.add(fmt::format("{}(x)", name), "As in JavaScript.",
                 [apply = function](Call& call) { return number(apply(toNumber(call[0].value))); });
    math.add("pow(base, exponent)", "As in JavaScript.",
             [](Call& call) { return javascript::apply(Operator::Power, call[0].value, call[1].value); });
    math.add("min|max(*values)", "As in JavaScript.", [](Call& call) {
        const double sign = call.binding().name == "max" ? 1 : -1;
        double best = -sign * infinity;
        for (const Value& each : itemsOf(call[0].value))
            best = sign * toNumber(each) > sign * best || std::isnan(toNumber(each)) ? toNumber(each) : best;
        return number(best);
    });
    math.constant("PI", "π.", std::numbers::pi);
    math.constant("E", "Euler's number.", std::numbers::e);
}

void addPromises(const Section& promise) {
    promise.add("then(self, callback)", "Calls back with the result, after the statements that follow.",
                [](Call& call) {
                    auto next = make<Promise>();
                    call[0]
                        .object<Promise>(translatable("a promise"))
                        .then([next, callback = call[1].value](const Value& result) {
                            next->resolve(callBack(callback, {result}));
                        });
                    return next;
                });
    promise.add("catch(self, callback)", "Never calls back, since an error stops the script.",
                [](Call& call) { return call[0].value; });
    promise.add("resolve(value=None)", "A promise that has its result.",
                [](Call& call) { return Promise::of(call[0].value); });
    promise.add("all(promises)", "A promise of all the results.", [](Call& call) {
        Values results = itemsOf(call[0].value);
        std::ranges::transform(results, results.begin(), Promise::awaited);
        return Promise::of(make<List>(std::move(results)));
    });
}

} // namespace

void addGlobals(BindingTable& table) {
    const Section global{table, "globalThis"};
    for (const char* module : {"tf", "loupe", "console", "Math", "JSON", "Object", "Promise", "performance"})
        global.constant(module, "A module.", make<Module>(module));
    global.constant("NaN", "Not a number.", std::numeric_limits<double>::quiet_NaN());
    global.constant("Infinity", "Infinity.", infinity);
    global.add("require(name)", "A module, such as '@tensorflow/tfjs'.",
               [](Call& call) { return importModule(call[0].text()); });
    global.add("Number(value)", "As a number.", [](Call& call) { return number(toNumber(call[0].value)); });
    global.add("String(value)", "As text.", [](Call& call) { return javascript::textOf(call[0].value); });
    global.add("isNaN(value)", "Whether it is not a number.",
               [](Call& call) { return std::isnan(toNumber(call[0].value)); });
    global.under("console").add("log|info|warn|error(*values)", "Prints the values.", [](Call& call) {
        runtime().print(python::joined(itemsOf(call[0].value), " ", inspected) + "\n");
    });
    global.under("performance").add("now()", "Milliseconds since some fixed moment.", [](Call&) {
        return python::secondsNow() * 1000;
    });
    global.under("JSON").add("stringify(value)", "As JSON, on one line.",
                             [](Call& call) { return json(call[0].value); });
    global.under("Object").add("keys|values|entries(object)", "The keys, the values, or pairs of both.",
                               [](Call& call) {
                                   const std::string& name = call.binding().name;
                                   const Value& object = call[0].value;
                                   Values items = itemsOf(object);
                                   for (int position = 0; Value & each : items) {
                                       const Value key = object.is<Dict>() ? each : std::to_string(position++);
                                       each = name == "keys"     ? key
                                              : name == "values" ? item(object, key)
                                                                 : make<List>(Values{key, item(object, key)});
                                   }
                                   return make<List>(std::move(items));
                               });
    global.under("Number.prototype").add("toFixed(self, digits=0)", "With so many decimals.", [](Call& call) {
        // An exact half goes away from zero, where C would take the even neighbour.
        const double value = call[0].real();
        const std::int64_t digits = std::clamp<std::int64_t>(call[1].integer(), 0, 100);
        const bool half = std::abs(std::fmod(std::ldexp(value, static_cast<int>(digits) + 1), 2)) == 1;
        return std::isfinite(value)
                   ? fmt::format("{:.{}f}", half ? std::nextafter(value, value * 2) : value + 0.0, digits)
                   : numberText(value);
    });
    global.under("Number.prototype String.prototype Array.prototype TypedArray")
        .add("toString(self)", "As text.", [](Call& call) { return javascript::textOf(call[0].value); });
    addMath(global.under("Math"));
    addPromises(global.under("Promise"));
}

} // namespace loupe::script::javascript
