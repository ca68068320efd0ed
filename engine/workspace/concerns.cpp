#include "engine/workspace/concerns.h"

#include "engine/workspace/scan.h"

namespace loupe {

Severity severityOf(Concern concern) {
    if (concern <= Concern::Undecodable)
        return Severity::Fault;
    return concern <= Concern::UnusedBytes ? Severity::Warning : Severity::Note;
}

Severity Concerns::worst() const {
    for (const Concern concern : allConcerns)
        if (has(concern))
            return severityOf(concern);
    return Severity::None;
}

Concerns concernsOf(const Measurement& measurement, TypeClass typeClass) {
    const Statistics& found = measurement.statistics;
    // Counters, indices and masks are often all zero or mostly so, and rightly.
    const bool weights = typeClass == TypeClass::Float || typeClass == TypeClass::Complex;
    Concerns concerns;
    if (!measurement.unsupported.empty())
        concerns.add(Concern::Undecodable);
    if (found.nan > 0)
        concerns.add(Concern::Nan);
    if (found.inf > 0)
        concerns.add(Concern::Infinity);
    if (weights && found.zeros > 1 && found.zeros == found.finite + found.nan + found.inf)
        concerns.add(Concern::AllZero);
    if (weights && found.outlierScore() >= alarmingOutlierScore)
        concerns.add(Concern::Outlier);
    return concerns;
}

} // namespace loupe
