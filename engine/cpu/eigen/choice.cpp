#include "engine/cpu/eigen/routines.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/eigen/choice.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// Highway chooses the module, so that whatever restricts its targets restricts these too.
#undef LOUPE_MODULE
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3
#define LOUPE_MODULE loupe_eigen_avx512
#elif HWY_ARCH_X86_64 && HWY_TARGET == HWY_AVX2
#define LOUPE_MODULE loupe_eigen_avx2
#else
#define LOUPE_MODULE loupe_eigen_baseline
#endif

extern "C" void LOUPE_MODULE(loupe::cpu::eigen::Routines*);

namespace loupe::cpu::eigen::HWY_NAMESPACE {
namespace {

const Routines* chosenRoutines() {
    static const Routines filled = [] {
        Routines each{};
        LOUPE_MODULE(&each);
        return each;
    }();
    return &filled;
}

} // namespace
} // namespace loupe::cpu::eigen::HWY_NAMESPACE

#if HWY_ONCE
namespace loupe::cpu::eigen {
namespace {

HWY_EXPORT(chosenRoutines);

} // namespace

const Routines& routines() {
    return *HWY_DYNAMIC_DISPATCH(chosenRoutines)();
}

} // namespace loupe::cpu::eigen
#endif
