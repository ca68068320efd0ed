#pragma once

#include "engine/script/binding/prelude.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/syntax/node.h"
#include "engine/script/values/dict.h"

#include <map>

namespace loupe::script {

/// A local variable. A closure shares the cells that it uses, and no others.
class Cell final : public Object {
public:
    const std::optional<Value>& content() const { return m_content; }
    void set(std::optional<Value> content) { Journal::changing(*this, m_content) = std::move(content); }
    std::string_view typeName() const override { return "cell"; }
    void declareHeld(ReachableMemory& reachable) const override;

private:
    std::optional<Value> m_content;
};

/// The local variables in sight, the innermost last.
struct Frame {
    std::shared_ptr<const Program> program;
    std::vector<std::pair<std::string_view, std::shared_ptr<Cell>>> cells = {};
    Dict* globals = nullptr;    ///< Those of a file of the prelude. Null for the console's own.
    Dict* classScope = nullptr; ///< While the body of a class runs.
    Value returned = {};        ///< Or yielded, or sent in.

    /// For each statement that a generator stopped in, from the innermost: where in it, and what it holds.
    std::vector<std::pair<std::size_t, Value>> suspended = {};
    std::optional<Value> thrown = {}; ///< Into a generator that is being resumed.

    bool isJavaScript() const { return program->language == Language::JavaScript; }
    Cell* find(std::string_view name) const {
        const auto found =
            std::find_if(cells.rbegin(), cells.rend(), [&](const auto& cell) { return cell.first == name; });
        return found != cells.rend() ? found->second.get() : nullptr;
    }

    void declare(const std::vector<std::string>& names);

    /// Takes the outermost of `suspended`.
    std::pair<std::size_t, Value> reenter();

    /// What a Function, Class or Comprehension that is made here starts with.
    Frame capturedBy(const Node& scope) const;
};

/// Walks the tree.
class Evaluator {
public:
    /// Where a name is looked up if no variable has it.
    struct Surroundings {
        std::function<std::optional<Value>(std::string_view)> find;
        std::function<std::vector<std::string>()> names;
    };

    Dict& globals() const { return *m_globals; }
    Surroundings surroundings;

    /// Runs a statement at the top level, and gives its value if it is an expression. Throws a ScriptError.
    Value run(const Node& statement, const std::shared_ptr<const Program>& program);

    Value callFunction(const Node& function, Frame frame, const std::vector<std::optional<Value>>& defaults,
                       Arguments arguments);

    /// Runs a generator up to its next `yield`. Empty if it ends.
    std::optional<Value> resume(const Node& function, Frame& frame);

    /// The variables of a file of the prelude, which runs when they are first asked for.
    Dict& load(const PreludeFile& file);

    /// In the prelude, it has the line of the script that called it.
    CodePlace place() const;

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return, Yield };

    /// Counts a level of recursion, and refuses one too many.
    class Level {
    public:
        Level(std::int64_t& depth, std::int64_t limit);
        ~Level() { --*m_depth; }
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;

    private:
        std::int64_t* m_depth;
    };

    // expressions.cpp
    Value evaluate(const Node& node, Frame& frame);
    Value variable(const Node& name, const Frame& frame);
    Value operation(const Node& node, Frame& frame);
    Value comparisons(const Node& node, Frame& frame);
    Value dictionary(const Node& node, Frame& frame);
    Value text(const Node& node, Frame& frame);
    Value collected(const Node& node, Frame& frame);
    Values items(std::span<const Node> nodes, Frame& frame);
    void generate(const Node& node, std::size_t clause, const Value& iterable, Frame& frame, Values& all);
    bool holds(const Node& condition, Frame& frame);

    // assignments.cpp
    Value assignment(const Node& node, Frame& frame);
    Value update(const Node& node, Frame& frame);
    void assign(const Node& target, const Value& value, Frame& frame);
    void unpack(const Node& targets, const Value& value, Frame& frame);
    void remove(const Node& target, Frame& frame);
    Value itemOf(const Value& container, const Value& key, const Frame& frame);
    void setItem(const Value& container, const Value& key, const Value& value, const Frame& frame);

    // statements.cpp
    Flow execute(const Node& node, Frame& frame);
    Flow executeBlock(const Node& node, Frame& frame);
    Flow executeFor(const Node& node, Frame& frame);
    Flow executeWhile(const Node& node, Frame& frame);
    Flow executeIf(const Node& node, Frame& frame);
    Flow executeYield(const Node& node, Frame& frame);
    void importAll(const Node& node, Frame& frame);

    /// Runs that child, and notes where it was if it yields.
    Flow executePart(const Node& node, std::size_t part, Frame& frame, const Value& held = {});

    // exceptions.cpp
    Flow executeTry(const Node& node, Frame& frame);
    Flow executeHandlers(const Node& node, Frame& frame);
    Flow executeWith(const Node& node, Frame& frame);
    [[noreturn]] void raise(Value exception, const Frame& frame) const;

    // functions.cpp
    Value closure(const Node& node, Frame& frame);
    Value defineClass(const Node& node, Frame& frame);
    Value callOf(const Node& node, Frame& frame);
    void bindParameters(const Node& function, Frame& frame, const std::vector<std::optional<Value>>& defaults,
                        Arguments arguments);

    /// Runs `body` in the frame's language, and gives an error in it the place where it happened.
    Value within(const Frame& frame, const std::function<Value()>& body);

    Dict& globalsOf(const Frame& frame) const { return frame.globals ? *frame.globals : *m_globals; }

    /// Where that name's global variable was last found. Names may share one, since it is only a guess.
    std::size_t& placeOf(const Node& name) { return m_places[name.value.object()->serial() % m_places.size()]; }

    /// Null unless it is a local or a global variable that has a value.
    const Value* findVariable(const Node& name, const Frame& frame);

    /// Counters and indices are most of what a loop computes. This works out the plain cases without making values, and
    /// has no effect, so whatever it declines is evaluated anew.
    std::int64_t plainInteger(const Node& node, const Frame& frame, int depth = 4);
    static constexpr std::int64_t declined = INT64_MIN; ///< GCC returns an optional through memory, which stalls.

    /// Call before whatever can fail.
    void at(const Node& node) { m_position = node.position; }

    /// Evaluations within one another. With the limits on calls and on nesting, this bounds the stack.
    static constexpr std::int64_t deepestEvaluation = 20'000;

    std::shared_ptr<Dict> m_globals = Dict::forVariables();
    std::array<std::size_t, 256> m_places = {};
    Position m_position;
    const Program* m_program = nullptr;
    std::pair<const Program*, Position> m_preludeCaller = {};
    std::map<const PreludeFile*, std::shared_ptr<Dict>> m_prelude;
    std::exception_ptr m_handled; ///< What a bare `raise` throws again.
    std::uint64_t m_callers = 0;  ///< A hash of the places that the running function was called from.
    std::int64_t m_calls = 0;
    std::int64_t m_evaluations = 0;
};

} // namespace loupe::script
