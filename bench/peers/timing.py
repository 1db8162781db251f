"""Times a contender as bench/stopwatch.go times distkern."""

import statistics
import time
from collections.abc import Callable

import numpy as np

from harness import Contender

MIN_BATCHES = 3
PATIENCE = 4  # budgets, after which a slow call is not repeated

# JAX has no events, so all libraries are timed up to their own wait. In a batch of queued
# calls that is this long, one launch and that wait come to a few parts in a thousand.
GPU_BATCH_SECONDS = 0.01


def resident(contender: Contender, budget: float) -> float:
    operands = contender.upload()

    def batch(calls: int) -> None:
        for _ in range(calls - 1):
            contender.call(operands)
        contender.library.wait(contender.call(operands))

    return median_seconds(batch, GPU_BATCH_SECONDS if contender.library.device == "cuda" else 0, budget)


def from_host(contender: Contender, budget: float) -> float:
    """Operands and results are in pageable host memory, as Go's slices are."""
    downloaded: dict[int, np.ndarray] = {}

    def batch(calls: int) -> None:
        for _ in range(calls):
            for i, result in enumerate(contender.call(contender.upload())):
                downloaded[i] = contender.library.download(result, downloaded.get(i))

    batch(1)  # makes the arrays that are reused
    return median_seconds(batch, 0, budget)


def median_seconds(batch: Callable[[int], None], min_batch_seconds: float, budget: float) -> float:
    """The time of one call, which has been warmed up."""
    runs: list[float] = []
    calls, spent = 1, 0.0
    while spent < budget or len(runs) < (MIN_BATCHES if spent < PATIENCE * budget else 1):
        start = time.perf_counter()
        batch(calls)
        elapsed = time.perf_counter() - start
        spent += elapsed
        if elapsed < min_batch_seconds:
            calls, runs = 2 * calls, []
        else:
            runs.append(elapsed / calls)
    return statistics.median(runs)
