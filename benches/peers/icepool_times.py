"""Prints the seconds that icepool takes for one distribution: COUNT SIDES KEPT."""

import sys
import time

import icepool  # type: ignore[import-untyped]


def main() -> None:
    count, sides, kept = (int(argument) for argument in sys.argv[1:4])
    sys.setrecursionlimit(100_000)
    start = time.perf_counter()
    die = icepool.d(sides)
    total = count @ die if kept == count else die.highest(count, kept)
    print(time.perf_counter() - start, float(total.mean()))


if __name__ == "__main__":
    main()
