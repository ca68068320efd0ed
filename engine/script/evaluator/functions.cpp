#include "engine/platform/limits.h"
#include "engine/platform/scoped_value.h"
#include "engine/platform/text.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/evaluator/evaluator.h"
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
    return parameter.is(Kind::Assign) ? parameter[1] : parameter;
}

class Closure final : public Object {
public:
    Closure(Evaluator& evaluator, const Node& function, Frame captured, std::vector<std::optional<Value>> defaults)
        : m_evaluator(&evaluator), m_function(&function), m_captured(std::move(captured)),
          m_defaults(std::move(defaults)) {}

    std::string_view typeName() const override { return "function"; }
    std::string spelling() const override { return fmt::format("<function {}>", m_function->text); }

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
};

} // namespace

void Cell::declareHeld(ReachableMemory& reachable) const {
    if (m_content)
        reachable.add(*m_content);
}

Cell* Frame::find(std::string_view name) const {
    for (const auto& cell : cells | std::views::reverse)
        if (cell.first == name)
            return cell.second.get();
    return nullptr;
}

void Frame::declare(const std::vector<std::string>& names) {
    for (const std::string& name : names)
        cells.emplace_back(name, make<Cell>());
}

Frame Frame::capturedBy(const Node& scope) const {
    Frame captured{program};
    std::ranges::copy_if(cells, std::back_inserter(captured.cells), [&](const auto& cell) {
        return std::ranges::binary_search(scope.captures, cell.first, std::less());
    });
    return captured;
}

Evaluator::Level::Level(std::int64_t& depth, std::int64_t limit) : m_depth(&depth) {
    if (depth >= limit)
        failLimit("the recursion is too deep: the limit is {} calls, or fewer of long expressions",
                  grouped(limits::callDepth));
    ++depth;
}

CodePlace Evaluator::place() const {
    constexpr std::uint64_t prime = 0x100000001b3;
    const bool hasText = m_program && m_position.line <= std::ssize(m_program->lines);
    return {((m_callers + std::hash<const Program*>()(m_program)) * prime + m_position.line) * prime +
                m_position.column,
            m_position.line, hasText ? std::string_view(m_program->lines[m_position.line - 1]) : ""};
}

Value Evaluator::within(const Frame& frame, const std::function<Value()>& body) {
    const ScopedValue callers(m_callers, place().identity * 31);
    const ScopedValue program(m_program, frame.program.get());
    const Language outer = std::exchange(runtime().language, frame.program->language);
    const Position caller = m_position;
    try {
        Value result = body();
        runtime().language = outer;
        m_position = caller;
        return result;
    } catch (const Cancelled&) {
        throw;
    } catch (const ScriptError&) {
        throw;
    } catch (const std::exception& error) {
        const auto& lines = frame.program->lines;
        throw ScriptError(asError(error), m_position,
                          m_position.line <= std::ssize(lines) ? lines[m_position.line - 1] : "");
    }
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
    for (const Node& argument : std::span(node.children).subspan(1)) {
        if (argument.is(Kind::Keyword)) {
            arguments.keywords.emplace_back(argument.text, evaluate(argument[0], frame));
        } else if (argument.is(Kind::SpreadKeys)) {
            const Value named = evaluate(argument[0], frame);
            for (const Value& key : itemsOf(named))
                arguments.keywords.emplace_back(textOf(key), named.object()->item(key));
        } else {
            std::ranges::move(items({&argument, 1}, frame), std::back_inserter(arguments.positional));
        }
    }
    at(node);
    return call(callee, std::move(arguments));
}

Value Evaluator::callFunction(const Node& function, Frame frame, const std::vector<std::optional<Value>>& defaults,
                              Arguments arguments) {
    const Level level(m_calls, limits::callDepth);
    frame.declare(function.locals);
    const Position caller = m_position;
    bindParameters(function, frame, defaults, std::move(arguments));
    m_position = caller;
    const Value result = within(frame, [&] {
        execute(function.children.back(), frame);
        return frame.returned;
    });
    return function.async ? Promise::of(result) : result;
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
                fail("{}: the argument '{}' is missing", function.text, name);
            assign(frame.isJavaScript() ? parameter : targetOf(parameter), *value, frame);
        }
    }
    if (next != end && !frame.isJavaScript())
        fail("{}: {} arguments are too many", function.text, arguments.positional.size());
    if (!keywords.empty())
        fail("{}: the argument '{}' is unknown, or given twice", function.text, keywords.front().first);
}

} // namespace loupe::script
