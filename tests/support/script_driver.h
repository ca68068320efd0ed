#pragma once

#include "engine/script/binding/tensor_value.h"
#include "engine/script/interpreter.h"

#include <QString>

namespace loupe::testing {

/// An interpreter on a thread with the stack that it needs, with np, torch, F, tf and loupe imported.
class ScriptDriver {
public:
    explicit ScriptDriver(script::Language language = script::Language::Python);

    /// What it prints, without the last line feed. An error follows as "LINE:COLUMN: cause".
    QString run(const QString& source, const Job& job = Job());

    /// Of the last statement that ran to its end.
    const QString& memoryLine() const { return m_memoryLine; }

    script::Interpreter& interpreter() { return m_interpreter; }
    script::Value variable(const char* name) const;
    Tensor tensor(const char* name) const { return variable(name).as<script::TensorValue>()->tensor(); }

private:
    script::Interpreter m_interpreter;
    script::Language m_language;
    QString m_memoryLine;
};

/// Every byte of it.
std::string bytesOf(const std::shared_ptr<Storage>& storage);

} // namespace loupe::testing
