"""The gradient of logsumexp, which is the softmax of the row."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from mpmath import mp, mpf

from common import Dtype, Result, Rng, Tables, exact, log_uniform, sign, spell_runs
from primitives import K_LOGSUMEXP

LISTED_IN_FULL = 5  # a longer row lists only some entries


def softmax(dtype: Dtype, values: list[float], index: int) -> Result:
    """One entry. The values' scales are relative to the greatest, or a row of huge ones would accept anything."""
    if any(map(math.isnan, values)):
        return exact(math.nan)
    top = max(values)
    if values[index] == -math.inf or values[index] < top == math.inf:
        return exact(0)
    if top == math.inf:
        return dtype.result("grad", K_LOGSUMEXP, mpf(1) / values.count(top), mpf(0))
    gaps = {i: mpf(top) - v for i, v in enumerate(values) if v > -math.inf}
    terms = {i: mp.exp(-gap) for i, gap in gaps.items()}
    total = mp.fsum(terms.values())
    pull = mp.fsum(max(gap, 1) * abs((i == index) - terms[i] / total) for i, gap in gaps.items())
    want = terms[index] / total
    return dtype.result("grad", K_LOGSUMEXP, want, want * pull)


def inputs(dtype: Dtype, rng: Rng) -> Iterator[Sequence[float]]:
    """Fixed rows, then random ones."""
    inf, nan, huge = math.inf, math.nan, dtype.huge
    yield from ([-3.5], [0, 0], [1, 2, 3], [0, -40], [0, -800], [710, 710, 709], [-746, -747], [1e30] * 3,
                [huge, huge], [huge, -huge], [-huge, -huge], [-inf], [-inf, -inf], [-inf, 2], [inf, 0],
                [inf, 1, inf, -inf, inf], [nan], [1, nan], [inf, nan], [nan, -inf])
    # A row over 128 entries is spread over threads, so it meets each special case again.
    for n in (128, 129):
        yield from ([1e30] * n, [-inf] * n, [0] * (n - 1) + [nan], [inf] + [0] * (n - 3) + [-inf, inf])
    yield from ([0] * 1025, [0] + [-17] * 512, [-huge] * 200, [huge] * 2 + [-huge] * 198, [-inf] * 299 + [-5],
                [inf] * 131, [inf] + [1] * 150 + [nan], [-inf] * 140 + [nan], [1e7] * 100 + [1e7 - 1] * 100)
    for length in (2, 5, 8, 33, 100, 130, 257):
        for spread, centre in ((1, 0), (30, 0), (2, sign(rng) * log_uniform(rng, 100, 1e6))):
            row = rng.normal(centre, spread, length)
            yield list(row if length <= 33 else np.round(row * 16) / 16)


def tables(dtype: Dtype, rng: Rng) -> Tables:
    """The table of logsumexp's gradient."""
    rows = [["index", "want", "tol", "values"]]
    for row in inputs(dtype, rng):
        values, n = [dtype.round(v) for v in row], len(row)
        some = {0, int(np.argmax(values)), int(np.argmin(values)), n - 1}
        for index in range(n) if n <= LISTED_IN_FULL else sorted(some):
            rows.append([str(index), *dtype.cells(softmax(dtype, values, index)), " ".join(spell_runs(values))])
    return {"logsumexp_gradients": rows}
