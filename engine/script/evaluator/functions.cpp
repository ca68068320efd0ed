#include "engine/platform/limits.h"
#include "engine/platform/scoped_value.h"
#include "engine/platform/text.h"
#include "engine/script/binding/members.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/evaluator/evaluator.h"
#include "engine/script/values/classes.h"
#include "engine/script/values/iterators.h"
#include "engine/script/values/reachable_memory.h"
#include "engine/script/values/sequences.h"
#include "engine/script/values/spelling.h"

#include <ranges>

namespace loupe::script {
namespace {

using Kind = Node::Kind;

std::span<const Node> parametersOf(const Node& function) {
    return std::span(function.children).first(function.children.size() - 1);
}

const Node& targetOf(const Node& parameter) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): nodes live as long as their program.
    return parameter.is(Kind::Assign) ? parameter[1] : parameter;
}

/// The lines that define a function or a class, from its first to the last that the parser noted.
std::string sourceOf(const Node& definition, const Program& program) {
    const std::int64_t first = definition.position.line;
    const std::int64_t last = definition.value.isInteger() ? integerOf(definition.value) : first;
    std::string source;
    for (std::int64_t line = first; line <= std::min<std::int64_t>(last, std::ssize(program.lines)); ++line)
        source.append(program.lines[line - 1]).append("\n");
    return source;
}

Value docstringOf(const Node& definition) {
    const Node& body = definition.children.back();
    return body.is(Kind::Block) && !body.children.empty() && stringOf(body[0].value) && body[0].is(Kind::Constant)
               ? body[0].value
               : Value();
}

/// A call of a function that yields.
class Generator final : public Iterator {
public:
    Generator(Evaluator& evaluator, const Node& function, Frame frame)
        : m_evaluator(&evaluator), m_function(&function), m_frame(std::move(frame)) {}

    std::string_view typeName() const override { return "generator"; }
    std::optional<Value> next() override { return resumed({}, {}); }

    /// With a value to send, and then maybe an exception to throw.
    Value call(Arguments&& arguments) override {
        const Values& given = arguments.positional;
        if (given.empty() || given.size() > 2)
            return Object::call({});
        if (std::optional<Value> item = resumed(given[0], given.size() > 1 ? std::optional(given[1]) : std::nullopt))
            return *item;
        failAs("StopIteration", "there are no more items");
    }

    void declareHeld(ReachableMemory& reachable) const override {
        if (!m_frame)
            return;
        for (const auto& cell : m_frame->cells)
            reachable.add(Value(cell.second));
        for (const auto& place : m_frame->suspended)
            reachable.add(place.second);
    }

private:
    std::optional<Value> resumed(const Value& sent, const std::optional<Value>& thrown) {
        std::optional<Frame> frame = std::exchange(Journal::changing(*this, m_frame), std::nullopt);
        if (!frame || (thrown && frame->suspended.empty()))
            return std::nullopt;
        frame->returned = sent;
        frame->thrown = thrown;
        std::optional<Value> item = m_evaluator->resume(*m_function, *frame);
        if (item)
            m_frame = std::move(frame);
        return item;
    }

    Evaluator* m_evaluator;
    const Node* m_function;
    std::optional<Frame> m_frame; ///< Empty while it runs, and after its end.
};

/// What `__class__` holds for a method's super(). The class holds the method, so this must not hold the class.
class ClassReference final : public Object {
public:
    explicit ClassReference(const std::shared_ptr<Class>& type) : m_type(type) {}

    std::string_view typeName() const override { return "type"; }
    std::optional<Value> field(std::string_view /*name*/) const override { return Value(m_type.lock()); }

private:
    std::weak_ptr<Class> m_type;
};

class Closure final : public Object {
public:
    Closure(Evaluator& evaluator, const Node& function, Frame captured, std::vector<std::optional<Value>> defaults)
        : m_evaluator(&evaluator), m_function(&function), m_captured(std::move(captured)),
          m_defaults(std::move(defaults)) {}

    std::string_view typeName() const override { return "function"; }
    std::string spelling() const override { return fmt::format("<function {}>", m_function->text); }

    bool bindsAsMethod() const override { return true; }

    std::optional<Value> field(std::string_view name) const override {
        if (const Value* own = m_fields ? m_fields->findName(name) : nullptr)
            return *own;
        if (name == "__name__" || name == "__qualname__")
            return m_function->text;
        if (name == "__source__")
            return sourceOf(*m_function, *m_captured.program);
        return name == "__doc__" ? std::optional(docstringOf(*m_function)) : std::nullopt;
    }

    bool setField(std::string_view name, const Value& value) override {
        if (!m_fields)
            Journal::changing(*this, m_fields) = make<Dict>();
        m_fields->setItem(name, value);
        return true;
    }

    std::optional<std::size_t> arity() const override {
        const auto parameters = parametersOf(*m_function);
        return std::ranges::count(parameters, Kind::Spread, &Node::kind) > 0 ? std::nullopt
                                                                             : std::optional(parameters.size());
    }

    Value call(Arguments&& arguments) override {
        return m_evaluator->callFunction(*m_function, m_captured, m_defaults, std::move(arguments));
    }

    void declareHeld(ReachableMemory& reachable) const override {
        for (const auto& cell : m_captured.cells)
            reachable.add(Value(cell.second));
        for (const auto& fallback : m_defaults)
            reachable.add(fallback.value_or(Value()));
    }

private:
    Evaluator* m_evaluator;
    const Node* m_function; ///< The captured frame keeps its program alive.
    Frame m_captured;
    std::vector<std::optional<Value>> m_defaults;
    std::shared_ptr<Dict> m_fields;
};

} // namespace

void Cell::declareHeld(ReachableMemory& reachable) const {
    if (m_content)
        reachable.add(*m_content);
}

void Frame::declare(const std::vector<std::string>& names) {
    for (const std::string& name : names)
        cells.emplace_back(name, make<Cell>());
}

std::pair<std::size_t, Value> Frame::reenter() {
    auto outermost = std::move(suspended.back());
    suspended.pop_back();
    return outermost;
}

Frame Frame::capturedBy(const Node& scope) const {
    Frame captured{.program = program, .globals = globals};
    std::ranges::copy_if(cells, std::back_inserter(captured.cells), [&](const auto& cell) {
        return std::ranges::binary_search(scope.captures, cell.first, std::less());
    });
    return captured;
}

Evaluator::Level::Level(std::int64_t& depth, std::int64_t limit) : m_depth(&depth) {
    if (depth >= limit)
        throw ClassedError({Error::Kind::Limit,
                            phrase("the recursion is too deep: the limit is {} calls, or fewer of long expressions",
                                   grouped(limits::callDepth))},
                           "RecursionError");
    ++depth;
}

CodePlace Evaluator::place() const {
    constexpr std::uint64_t prime = 0x100000001b3;
    const auto [program, position] =
        m_program && !m_program->module.empty() ? m_preludeCaller : std::pair(m_program, m_position);
    const bool hasText = program && position.line <= std::ssize(program->lines);
    return {((m_callers + std::hash<const Program*>()(m_program)) * prime + m_position.line) * prime +
                m_position.column,
            position.line, hasText ? std::string_view(program->lines[position.line - 1]) : ""};
}

Value Evaluator::within(const Frame& frame, const std::function<Value()>& body) {
    const bool comesFromScript = m_program && m_program->module.empty();
    const ScopedValue preludeCaller(m_preludeCaller,
                                    comesFromScript ? std::pair(m_program, m_position) : m_preludeCaller);
    const ScopedValue callers(m_callers, place().identity * 31);
    const ScopedValue program(m_program, frame.program.get());
    const ScopedValue language(runtime().language, frame.program->language);
    const ScopedValue caller(m_position, m_position);
    if (frame.globals) // An error in the prelude is one of the line that called it.
        return body();
    try {
        return body();
    } catch (const Cancelled&) {
        throw;
    } catch (const ScriptError&) {
        throw;
    } catch (const std::exception& exception) {
        const auto& lines = frame.program->lines;
        const auto* classed = dynamic_cast<const ClassedError*>(&exception);
        throw ScriptError(classed ? *classed : ClassedError(asError(exception)), m_position,
                          m_position.line <= std::ssize(lines) ? lines[m_position.line - 1] : "");
    }
}

Dict& Evaluator::load(const PreludeFile& file) {
    const auto [loaded, isNew] = m_prelude.try_emplace(&file);
    if (!isNew)
        return *loaded->second;
    loaded->second = make<Dict>();
    Frame frame{.program = file.program(), .globals = loaded->second.get()};
    try {
        const ScopedValue running(runtime().onlyLooksUp, false);
        within(frame, [&] {
            for (const Statement& statement : frame.program->statements)
                execute(statement.node, frame);
            return Value();
        });
    } catch (...) {
        m_prelude.erase(loaded);
        throw;
    }
    return *frame.globals;
}

Value Evaluator::defineClass(const Node& node, Frame& frame) {
    std::vector<std::shared_ptr<Class>> bases;
    Value container;
    for (const Value& base : items(parametersOf(node), frame)) {
        at(node);
        if (const std::string_view name = classNameOf(base); name == "list" || name == "tuple" || name == "dict")
            container = base;
        else if (Class* own = base.as<Class>())
            bases.push_back(std::static_pointer_cast<Class>(own->shared_from_this()));
        else if (name != "object")
            failAs("TypeError", "a class cannot inherit from {} here", spellingOf(base));
    }
    const auto members = make<Dict>();
    const auto annotations = make<Dict>();
    for (const std::string& name : node.locals)
        annotations->setItem(name, {});
    members->setItem("__annotations__", annotations);
    members->setItem("__doc__", docstringOf(node));
    members->setItem("__source__", sourceOf(node, *frame.program));
    Frame body = frame.capturedBy(node);
    body.classScope = members.get();
    std::erase_if(body.cells, [](const auto& cell) { return cell.first == "__class__"; });
    const std::shared_ptr<Cell> own = body.cells.emplace_back("__class__", make<Cell>()).second;
    execute(node.children.back(), body);
    at(node);
    const auto made = make<Class>(node.text, std::move(bases), members, container);
    if (frame.globals)
        made->module = frame.program->module;
    own->set(make<ClassReference>(made));
    if (const Value* notify = made->find("__init_subclass__", made.get()))
        call(Value(*notify), {{made}});
    return made;
}

Value Evaluator::closure(const Node& node, Frame& frame) {
    std::vector<std::optional<Value>> defaults; // Python evaluates them once, and JavaScript at each call.
    for (const Node& parameter : parametersOf(node))
        defaults.push_back(frame.isJavaScript()         ? Value()
                           : parameter.is(Kind::Assign) ? std::optional(evaluate(parameter[0], frame))
                                                        : std::nullopt);
    return make<Closure>(*this, node, frame.capturedBy(node), std::move(defaults));
}

Value Evaluator::callOf(const Node& node, Frame& frame) {
    const Value callee = evaluate(node[0], frame);
    Arguments arguments;
    arguments.positional.reserve(node.children.size());
    for (const Node& argument : std::span(node.children).subspan(1)) {
        if (argument.is(Kind::Keyword)) {
            arguments.keywords.emplace_back(argument.text, evaluate(argument[0], frame));
        } else if (argument.is(Kind::SpreadKeys)) {
            const Value named = evaluate(argument[0], frame);
            for (const Value& key : itemsOf(named))
                arguments.keywords.emplace_back(textOf(key), named.object()->item(key));
        } else if (argument.is(Kind::Spread)) {
            std::ranges::move(items({&argument, 1}, frame), std::back_inserter(arguments.positional));
        } else {
            arguments.positional.push_back(evaluate(argument, frame));
        }
    }
    at(node);
    return call(callee, std::move(arguments));
}

Value Evaluator::callFunction(const Node& function, Frame frame, const std::vector<std::optional<Value>>& defaults,
                              Arguments arguments) {
    const Level level(m_calls, limits::callDepth);
    if (runtime().onlyLooksUp)
        throw Cancelled();
    frame.declare(function.locals);
    const Position caller = m_position;
    bindParameters(function, frame, defaults, std::move(arguments));
    m_position = caller;
    if (function.yields)
        return make<Generator>(*this, function, std::move(frame));
    const Value result = within(frame, [&] {
        execute(function.children.back(), frame);
        return frame.returned;
    });
    return function.async ? Promise::of(result) : result;
}

std::optional<Value> Evaluator::resume(const Node& function, Frame& frame) {
    const Level level(m_calls, limits::callDepth);
    const Value yielded = within(frame, [&] { return execute(function.children.back(), frame) == Flow::Yield; });
    return truthOf(yielded) ? std::optional(std::exchange(frame.returned, {})) : std::nullopt;
}

void Evaluator::bindParameters(const Node& function, Frame& frame, const std::vector<std::optional<Value>>& defaults,
                               Arguments arguments) {
    auto next = arguments.positional.begin();
    const auto end = arguments.positional.end();
    auto& keywords = arguments.keywords;
    bool keywordOnly = false;
    for (std::size_t number = 0; const Node& parameter : parametersOf(function)) {
        std::optional<Value> value = defaults[number++];
        if (parameter.is(Kind::Spread)) {
            keywordOnly = true;
            if (parameter.children.empty())
                continue;
            const Values rest(std::exchange(next, end), end);
            assign(parameter[0], frame.isJavaScript() ? Value(make<List>(rest)) : Value(make<Tuple>(rest)), frame);
        } else if (parameter.is(Kind::SpreadKeys)) {
            assign(parameter[0], make<Dict>(std::vector<Dict::Entry>(keywords.begin(), keywords.end())), frame);
            keywords.clear();
        } else {
            const std::string& name = targetOf(parameter).text;
            if (next != end && !keywordOnly) {
                value = *next++;
            } else if (const auto given =
                           std::ranges::find(keywords, name, [](const auto& each) { return each.first; });
                       given != keywords.end()) {
                value = given->second;
                keywords.erase(given);
            }
            if (!value)
                failAs("TypeError", "{}: the argument '{}' is missing", function.text, name);
            assign(frame.isJavaScript() ? parameter : targetOf(parameter), *value, frame);
        }
    }
    if (next != end && !frame.isJavaScript() && runtime().language == Language::Python)
        failAs("TypeError", "{}: {} arguments are too many", function.text, arguments.positional.size());
    if (!keywords.empty())
        failAs("TypeError", "{}: the argument '{}' is unknown, or given twice", function.text, keywords.front().first);
}

} // namespace loupe::script
