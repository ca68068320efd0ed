#include "tests/support/script_driver.h"

#include "engine/jobs/engine_thread.h"

namespace loupe::testing {

ScriptDriver::ScriptDriver(script::Language language) : m_language(script::Language::Python) {
    run("import numpy as np, torch, torch.nn.functional as F, tfjs as tf, loupe");
    m_language = language;
}

QString ScriptDriver::run(const QString& source, const Job& job) {
    static EngineThread thread;
    std::string printed;
    const script::Listener listener{
        .print = [&](std::string_view text) { printed += text; },
        .afterStatement =
            [&](const script::StatementReport& report) { m_memoryLine = QString::fromStdString(report.memory); }};
    try {
        const auto runEach = [&] {
            for (const script::ParsedCode& passage : script::ParsedCode::split(source.toStdString(), m_language)) {
                script::Changes changes;
                m_interpreter.run(passage, job, listener, &changes);
            }
        };
        thread.post(runEach).get();
    } catch (const script::ScriptError& error) {
        printed += fmt::format("{}:{}: {}", error.position().line, error.position().column, error.what());
    } catch (const Cancelled&) {
        printed += "interrupted";
    }
    return QString::fromStdString(printed).chopped(printed.ends_with('\n') ? 1 : 0);
}

script::Value ScriptDriver::variable(const char* name) const {
    return m_interpreter.variables().item(name);
}

std::string bytesOf(const std::shared_ptr<Storage>& storage) {
    std::string bytes(storage->size(), '\0');
    StorageReader(storage, Job()).read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

} // namespace loupe::testing
