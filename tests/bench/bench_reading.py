#!/usr/bin/env python3
"""Times `stats` on a file beside only reading it with pread on all cores, from the page cache and from the disk.

It runs on Linux. Our time is the whole process. Exits 1 above a target.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

TARGETS = {"cached": 1.3, "from disk": 1.1}
ROUNDS = 5
PIECE = 256 << 10
SHARE = 8 << 20


def read(descriptor):
    def read_share(start):
        piece = bytearray(PIECE)
        for offset in range(start, start + SHARE, PIECE):
            os.preadv(descriptor, [piece], offset)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(read_share, range(0, os.fstat(descriptor).st_size, SHARE)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--cli", default="build/release/bin/tensorloupe-cli")
    options = parser.parse_args()
    descriptor = os.open(options.file, os.O_RDONLY)

    def seconds(work, state):
        if state == "from disk":
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def stats():
        subprocess.run([options.cli, "stats", options.file], check=True, stdout=subprocess.DEVNULL)

    read(descriptor)
    met = True
    for state, target in TARGETS.items():
        rounds = [(seconds(stats, state), seconds(lambda: read(descriptor), state)) for _ in range(ROUNDS)]
        ours, reading = map(statistics.median, zip(*rounds, strict=True))
        print(f"{state}: {ours:.2f} s against {reading:.2f} s, {ours / reading:.2f} times as long")
        met = met and ours <= target * reading
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
