#include "engine/cpu/eigen/routines.h"

extern "C" __attribute__((visibility("default"))) void LOUPE_EIGEN_ENTRY(loupe::cpu::eigen::Routines* routines) {
    addProducts(*routines);
    addDecompositions(*routines);
}
