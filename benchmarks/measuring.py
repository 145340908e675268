"""Time and memory of a whole process, on Linux."""

import statistics
import subprocess
import sys

DETECT = [sys.executable, "-m", "keras_textdet", "detect"]

# A child's peak memory starts at its parent's, so a small process stands between the two.
WRAPPER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-6)
"""


def whole_process(command: list, repeats: int = 5) -> tuple[float, float]:
    """The median seconds, and the peak megabytes."""
    wrapped = [sys.executable, "-c", WRAPPER, *map(str, command)]
    runs = [map(float, subprocess.check_output(wrapped).split()) for _ in range(repeats)]
    seconds, megabytes = zip(*runs, strict=True)
    return statistics.median(seconds), max(megabytes)
