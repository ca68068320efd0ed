// A group is divided into teams. Each has one position of the parallel axes, and its lanes share the serial ones.

#extension GL_KHR_shader_subgroup_arithmetic : require

layout(constant_id = 12) const int LANES = 1;        // A power of two.
layout(constant_id = 13) const bool ACROSS = false; // Whether neighbouring invocations are of neighbouring teams.
const int TEAMS = GROUP / LANES;
const int LANE_STEP = ACROSS ? TEAMS : 1;

// As kernel::Reduction.
const uint Sum = 0, Product = 1, Min = 2, Max = 3, ArgMin = 4, ArgMax = 5, SquaredDeviation = 6;

struct Total {
    T value;
    int position;
};

shared T values[GROUP];
shared int positions[GROUP];

int laneIndex() { return int(gl_LocalInvocationIndex) / LANE_STEP % LANES; }
int teamIndex() { return ACROSS ? int(gl_LocalInvocationIndex) % TEAMS : int(gl_LocalInvocationIndex) / LANES; }

Total neutral(uint reduction) {
    return Total(reduction == Min || reduction == ArgMin   ? HIGHEST
                 : reduction == Max || reduction == ArgMax ? LOWEST
                                                           : T(reduction == Product),
                 0x7fffffff);
}

Total joined(uint reduction, Total a, Total b) {
    if (reduction == ArgMin || reduction == ArgMax) {
        const bool tie = a.value == b.value || (isNan(a.value) && isNan(b.value));
        const bool better = isNan(b.value) || (reduction == ArgMin ? b.value < a.value : b.value > a.value);
        return (tie ? b.position < a.position : better) ? b : a;
    }
    return Total(reduction == Min       ? smaller(a.value, b.value)
                 : reduction == Max     ? larger(a.value, b.value)
                 : reduction == Product ? a.value * b.value
                                        : a.value + b.value,
                 0);
}

#ifndef IS_WIDE
// For a team that is the whole group, so that it does not matter which invocations a subgroup has, or how many.
T joinedBySubgroups(uint reduction, T own) {
    T part = reduction == Min       ? subgroupMin(own)
             : reduction == Max     ? subgroupMax(own)
             : reduction == Product ? subgroupMul(own)
                                    : subgroupAdd(own);
#ifdef IS_REAL
    if (reduction == Min || reduction == Max)
        part = subgroupOr(uint(isNan(own))) != 0 ? NOT_A_NUMBER : part;
#endif
    if (subgroupElect())
        values[gl_SubgroupID] = part;
    barrier();
    Total total = neutral(reduction);
    for (uint subgroup = 0; subgroup < gl_NumSubgroups; ++subgroup)
        total = joined(reduction, total, Total(values[subgroup], 0));
    barrier();
    return total.value;
}
#endif

// Every invocation of the group must call it, and gets the total of its team.
Total joinedInTeam(uint reduction, Total own) {
    if (LANES == 1)
        return own;
#ifndef IS_WIDE
    if (LANES == GROUP && reduction != ArgMin && reduction != ArgMax)
        return Total(joinedBySubgroups(reduction, own.value), 0);
#endif
    const int self = int(gl_LocalInvocationIndex);
    for (int apart = LANES / 2; apart > 0; apart /= 2) {
        values[self] = own.value;
        positions[self] = own.position;
        barrier();
        const int other = self ^ apart * LANE_STEP;
        own = joined(reduction, own, Total(values[other], positions[other]));
        barrier();
    }
    return own;
}
