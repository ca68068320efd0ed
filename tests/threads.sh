#!/usr/bin/env bash
# Runs the tests of jobs and cancelling under ThreadSanitizer, on Debian.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache=$PWD/build/threads-tbb
# shellcheck source=installer/apt.sh
source installer/apt.sh
# shellcheck source=installer/debian_sources.sh
source installer/debian_sources.sh

install_missing clang-19 libclang-rt-19-dev dpkg-dev

# The sanitizer cannot see how the system's oneTBB orders its tasks, and would take every hand-over for a race.
if [[ ! -d $cache/lib ]]; then
  unpack onetbb
  cmake -G Ninja -S "$cache/source/onetbb" -B "$cache/build" --install-prefix "$cache" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=Debug -DTBB_SANITIZE=thread \
    -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON
  cmake --build "$cache/build" --target install
fi

cmake --preset threads -DTBB_DIR="$cache/lib/cmake/TBB"
cmake --build --preset threads
TSAN_OPTIONS=suppressions=$PWD/tests/races.supp ctest --preset threads
