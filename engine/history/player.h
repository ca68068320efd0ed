#pragma once

#include "engine/history/step_files.h"
#include "engine/script/interpreter.h"

namespace loupe {

/// Runs steps, in the window and on the command line alike. It keeps no history.
class Player {
public:
    Player(std::uint64_t seed, std::shared_ptr<StepFiles> files) : m_files(std::move(files)), m_interpreter(seed) {
        m_interpreter.importLibraries();
        m_interpreter.setFileAccess(m_files);
    }

    script::Interpreter& interpreter() { return m_interpreter; }

    StepFiles& files() { return *m_files; }

    static script::ParsedCode passageOf(const Step& step) {
        script::ParsedCode passage = script::ParsedCode::whole(step.code, step.language);
        passage.endsScript = step.endsScript;
        return passage;
    }

    /// `step` notes the files that `passage`, which is its code, uses.
    void play(Step& step, const script::ParsedCode& passage, StepFiles::Mode mode, const Job& job,
              const script::Listener& listener, script::Changes* changes = nullptr) {
        m_files->begin(step, mode);
        m_interpreter.follow(step.edition);
        m_interpreter.run(passage, job, listener, changes);
    }

private:
    std::shared_ptr<StepFiles> m_files;
    script::Interpreter m_interpreter;
};

} // namespace loupe
