#pragma once

#include "engine/ops/dispatcher.h"
#include "engine/script/binding/runtime.h"
#include "engine/script/completions.h"
#include "engine/script/evaluator/evaluator.h"

namespace loupe::script {

/// What became of one statement at the top level.
struct StatementReport {
    std::string value;  ///< Of an expression, spelt out. Empty for None.
    std::string memory; ///< What happened to memory, and why.
};

/// Whoever runs a script. Only `print` is needed.
struct Listener {
    std::function<void(std::string_view)> print;

    /// The lines of the statement that is about to run, less those that were given before.
    std::function<void(const std::string& code)> beforeStatement = {};

    /// With this, the run is a console's: an interrupted statement is rolled back.
    std::function<void(const StatementReport&)> afterStatement = {};
};

/// Runs scripts one after another, on the same variables. It belongs to one thread, which needs a stack of 64 MB.
class Interpreter {
public:
    /// Throws a ScriptError, or Cancelled. The variables stay either way.
    void run(std::string_view source, Language language, const Job& job, const Listener& listener);

    /// The names that could end `line`, in order. It calls no function to find them.
    Completions complete(std::string_view line, Language language);

    /// The variables that hold a tensor, in the order they were made.
    std::vector<NamedTensor> tensors() const;

    Dict& variables() const { return m_evaluator.globals(); }
    Evaluator::Surroundings& surroundings() { return m_evaluator.surroundings; }
    ops::Trace& trace() { return m_trace; }

private:
    void runStep(const Job& job, const Listener& listener, Language language, const std::function<Value()>& step);
    std::string variableHolding(std::uint64_t storage) const;

    Runtime m_runtime;
    Evaluator m_evaluator;
    ops::Trace m_trace;
};

} // namespace loupe::script
