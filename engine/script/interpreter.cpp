#include "engine/script/interpreter.h"

#include "engine/script/binding/tensor_value.h"
#include "engine/script/values/javascript.h"
#include "engine/script/values/spelling.h"

namespace loupe::script {

void Interpreter::run(std::string_view source, Language language, const Job& job, const Listener& listener) {
    const Runtime::Use use(m_runtime);
    const ops::Dispatcher dispatcher(job, &m_trace);
    m_runtime.print = listener.print;
    m_runtime.dueCallbacks.clear(); // Those of a script that failed.
    const auto program = std::make_shared<const Program>(parse(source, language));

    std::vector<bool> announced(program->lines.size());
    for (const Statement& statement : program->statements) {
        if (listener.beforeStatement) {
            int first = statement.firstLine - 1;
            const auto isComment = [&](const std::string& line) {
                return line.starts_with(language == Language::Python ? "#" : "//");
            };
            while (first > 0 && !announced[first - 1] && isComment(program->lines[first - 1]))
                --first;
            std::string code;
            for (int line = first; line < statement.lastLine; ++line)
                if (!announced[line]) {
                    announced[line] = true;
                    code += (code.empty() ? "" : "\n") + program->lines[line];
                }
            listener.beforeStatement(code);
        }
        runStep(job, listener, language, [&] { return m_evaluator.run(statement.node, program); });
    }
    if (m_runtime.dueCallbacks.empty())
        return;
    runStep(job, listener, language, [&] {
        while (m_runtime.runCallback()) {
        }
        return Value();
    });
}

void Interpreter::runStep(const Job& job, const Listener& listener, Language language,
                          const std::function<Value()>& step) {
    m_runtime.memory = nullptr;
    m_runtime.language = language;
    if (!listener.afterStatement)
        return void(step());

    MemoryLog memory([this](std::uint64_t storage) { return variableHolding(storage); });
    StatementReport report;
    {
        Journal journal(job);
        const Runtime::State before = m_runtime.state;
        try {
            m_runtime.memory = &memory;
            const Value value = step();
            m_runtime.memory = nullptr;
            if (!value.isNone() && !value.is<Promise>())
                report.value = language == Language::Python ? spellingOf(value) : javascript::inspected(value);
        } catch (const Cancelled&) {
            journal.rollBack();
            m_runtime.state = before;
            throw;
        }
    }
    report.memory = memory.line();
    listener.afterStatement(report);
}

std::vector<NamedTensor> Interpreter::tensors() const {
    std::vector<NamedTensor> named;
    for (const auto& [name, value] : variables().entries())
        if (const TensorValue* held = value.as<TensorValue>(); held && !held->state().disposed)
            named.push_back({textOf(name), held->tensor()});
    return named;
}

std::string Interpreter::variableHolding(std::uint64_t storage) const {
    for (const NamedTensor& each : tensors())
        if (each.tensor.storage()->id() == storage)
            return each.name;
    return {};
}

} // namespace loupe::script
