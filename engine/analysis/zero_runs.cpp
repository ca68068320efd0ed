#include "engine/analysis/zero_runs.h"

#include "engine/analysis/simd/convert.h"
#include "engine/analysis/walk.h"

namespace loupe {
namespace {

/// Joins runs that meet, and lets go of a short one once it cannot grow or be joined by one before it.
void appendRun(std::vector<Range>& runs, Range run, std::int64_t shortest) {
    if (!runs.empty() && runs.back().end == run.begin)
        runs.back().end = run.end;
    else if (runs.size() > 1 && runs.back().size() < shortest)
        runs.back() = run;
    else
        runs.push_back(run);
}

} // namespace

std::vector<Range> zeroRunsIn(const Tensor& tensor, std::int64_t shortest, const Job& job) {
    const Walk walk(tensor, job);
    std::vector<std::vector<Range>> shares(walk.shares());
    walk.run([&](const Walk::Step& step) {
        simd::withNumbers(tensor.scalar(), ComplexPart::Magnitude, step.elements, [&](auto numbers) {
            // A run that matters covers one of these probes, since it is long or reaches an end of the piece.
            const std::int64_t count = std::ssize(numbers);
            for (std::int64_t probe = 0; probe < count;) {
                Range run{probe, probe};
                while (run.end < count && numbers[run.end] == 0)
                    ++run.end;
                while (!run.empty() && run.begin > 0 && numbers[run.begin - 1] == 0)
                    --run.begin;
                if (!run.empty())
                    appendRun(shares[step.share], {step.first + run.begin, step.first + run.end}, shortest);
                probe = run.end >= count - 1 ? count : std::min(run.end + shortest, count - 1);
            }
        });
    });
    std::vector<Range> runs;
    for (const std::vector<Range>& share : shares)
        for (const Range run : share)
            appendRun(runs, run, shortest);
    std::erase_if(runs, [&](Range run) { return run.size() < shortest; });
    return runs;
}

} // namespace loupe
