"""Times iteration and Ctrl-C in the installed package, on Linux. It fails if either misses its target."""

import itertools
import os
import resource
import signal
import sys
import threading
import time

import authlens

MILLION = 1_000_000
MOST_SECONDS_TO_ITERATE = 2
MOST_GROWTH_KIB = 1024
MOST_SECONDS_TO_STOP = 1


def peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def iterate(text: str) -> tuple[float, int]:
    """The seconds for the first million coalitions, and how much the peak memory grows over four million more."""
    start = time.perf_counter()
    sets = authlens.parse(text).analyze().coalitions("x")
    seen = sum(1 for _ in itertools.islice(sets, MILLION))
    seconds, before = time.perf_counter() - start, peak_kib()
    seen += sum(1 for _ in itertools.islice(sets, 4 * MILLION))
    assert seen == 5 * MILLION
    return seconds, peak_kib() - before


def pigeons(holes: int) -> str:
    """That one more pigeon than there are holes cannot be housed takes a SAT solver exponential time."""
    birds = range(holes + 1)
    states = [f"state p{bird}_{hole}: bool" for bird in birds for hole in range(holes)]
    housed = [" or ".join(f"p{bird}_{hole}" for hole in range(holes)) for bird in birds]
    apart = [f"not (p{a}_{hole} and p{b}_{hole})" for hole in range(holes) for a, b in itertools.combinations(birds, 2)]
    return f"principal a {' '.join(states)} outcome x = a and ({') and ('.join(housed + apart)})"


def seconds_to_stop(after: float) -> float:
    analysis = authlens.parse(pigeons(14)).analyze(timeout=60)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.perf_counter()
    threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        analysis.prove_claim("a cannot x")
    except KeyboardInterrupt:
        return time.perf_counter() - start - after
    raise AssertionError("the solve ended by itself")


def main() -> int:
    met = True
    for text in ("principal p[70] outcome x = 5 of p", "principal p[30] outcome x = 10 of p"):
        seconds, growth = iterate(text)
        print(f"{text}: a million in {seconds:.2f} s, and {growth} KiB more for the next four million")
        met &= seconds < MOST_SECONDS_TO_ITERATE and growth < MOST_GROWTH_KIB
    slowest = max(seconds_to_stop(after) for after in (0.1, 1, 5))
    print(f"Ctrl-C stops a hard solve in {slowest:.3f} s at worst")
    return int(not met or slowest >= MOST_SECONDS_TO_STOP)


if __name__ == "__main__":
    sys.exit(main())
