#version 450
// Reduces operand 2 over the serial axes into operand 0, and its positions, from operand 3, into operand 1.
// For SquaredDeviation, operand 3 has the centres. The serial positions may be cut into parts, each with its results.

#include "nest.glsl"
#include "team.glsl"

layout(constant_id = 14) const uint REDUCTION = 0;
const bool LOCATES = REDUCTION == ArgMin || REDUCTION == ArgMax;

void main() {
    if (groupIndex() >= groups)
        return;
    const int partLength = settings[0].x;
    const int groupsPerPart = (parallelCount + TEAMS - 1) / TEAMS;
    const int part = groupIndex() / groupsPerPart;
    const int result = groupIndex() % groupsPerPart * TEAMS + teamIndex();
    const ivec4 first = parallelAddress(min(result, parallelCount - 1));
    const int end = result < parallelCount ? min((part + 1) * partLength, serialCount) : 0;
    const T centre = REDUCTION == SquaredDeviation ? load(3, first[3]) : T(0);

    Total total = neutral(REDUCTION);
    for (int position = part * partLength + laneIndex(); position < end; position += LANES) {
        const ivec4 at = first + serialSteps(position);
        const T value = load(2, at[2]);
        total = joined(REDUCTION, total,
                       Total(REDUCTION == SquaredDeviation ? (value - centre) * (value - centre) : value,
                             LOCATES ? int(fetch(3, at[3]).x) : 0));
    }
    total = joinedInTeam(REDUCTION, total);
    if (result >= parallelCount || laneIndex() != 0)
        return;
    const ivec4 to = first + part * parallelCount;
    if (continues)
        total = joined(REDUCTION, Total(load(0, to[0]), LOCATES ? int(fetch(1, to[1]).x) : 0), total);
    store(0, to[0], total.value);
    if (LOCATES)
        storePosition(1, to[1], total.position);
}
