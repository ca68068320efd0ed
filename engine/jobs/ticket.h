#pragma once

#include "engine/platform/error.h"
#include "engine/platform/job.h"

#include <functional>
#include <memory>

namespace loupe {

/// The callbacks of a query. Just one of them runs, on the interface thread, unless the query is cancelled.
template <typename Result>
struct Reply {
    std::function<void(Result)> done;
    std::function<void(const Error&)> failed;
};

/// The claim on a query's reply. Replacing or destroying it cancels the job and discards a reply on its way.
class Ticket {
public:
    struct State {
        explicit State(std::function<void(const Job&)> onCheckpoint) : job(std::move(onCheckpoint)) {}

        Job job;
        bool answered = false; ///< Only the interface thread touches this.
    };

    Ticket() = default;
    explicit Ticket(std::shared_ptr<State> state) : m_state(std::move(state)) {}
    Ticket(Ticket&&) noexcept = default;

    Ticket& operator=(Ticket other) noexcept {
        std::swap(m_state, other.m_state);
        return *this;
    }

    ~Ticket() {
        if (m_state)
            m_state->job.cancel();
    }

    /// Lets the job run to its end with nobody holding it.
    void detach() { m_state.reset(); }

    bool pending() const { return m_state && !m_state->answered; }
    double progress() const { return m_state ? m_state->job.fraction() : 0; }

private:
    std::shared_ptr<State> m_state;
};

} // namespace loupe
