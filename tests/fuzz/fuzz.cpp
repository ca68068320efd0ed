// The libFuzzer target. run.py says which parser a process runs, and where an input is put.

#include "tests/support/parsers.h"

#include <tbb/global_control.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const tbb::global_control oneThread(tbb::global_control::max_allowed_parallelism, 1);
    loupe::testing::parse(std::getenv("LOUPE_FUZZ_TARGET"), {data, size}, std::getenv("LOUPE_FUZZ_FILE"));
    return 0;
}
