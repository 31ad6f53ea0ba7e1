"""Times calls of the `scatlab` that is on the path. A line of input is a function's name and its arguments, as JSON."""

import json
import os
import sys
import time

import scatlab

for line in sys.stdin:
    name, arguments, options = json.loads(line)
    if sys.platform == "linux":
        os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()))  # the benchmark may keep to one core
    function = getattr(scatlab, name)
    start = time.perf_counter()
    processor_start = time.process_time()
    result = function(*arguments, **options)
    times = [time.perf_counter() - start, time.process_time() - processor_start]
    print(json.dumps([*times, getattr(result, "hands_played", 0)]), flush=True)
