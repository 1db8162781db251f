"""BezierCDF beyond the main tables: entropy at high degree, the weights and control points, and degree 4096."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from mpmath import mp, mpf

from bezier import BOUNDS, QUADRATURE_SLACK, Answer, Bezier, draw_logits, results, tabulate
from common import Dtype, Result, Rng, Tables, exact, spell_runs

MAX_DEGREE = 4096
WEIGHT_CASES = ((1, "normal"), (2, "wide"), (3, "holes"), (7, "sunken"), (7, "cliff"), (8, "offset"), (16, "holes"),
                (33, "single"), (64, "spike"), (132, "wide"))


def sparse(n: int, logits: dict[int, float]) -> list[float]:
    """A row with these logits, by index, and no weight elsewhere."""
    return [logits.get(i, -math.inf) for i in range(n)]


def pair(rng: Rng, n: int, first: int) -> list[float]:
    """Two components, five to eight standard deviations apart. The log density has a kink between them."""
    angle = math.asin(math.sqrt((first + 1) / (n + 1))) + rng.uniform(5, 8) / (2 * math.sqrt(n))
    return sparse(n, {first: 0, round((n + 1) * math.sin(angle) ** 2) - 1: rng.integers(-8, 9) / 4})


def entropy_rows(dtype: Dtype, rng: Rng) -> Iterator[list[float]]:
    """Logits that are hard on a quadrature. Few have the top degree, where each is slow on a simulated GPU."""
    for n in (256, 1024, MAX_DEGREE):
        yield from (sparse(n, {i: 0}) for i in (0, n // 2, n - 1))
        yield pair(rng, n, int(rng.integers(n // 4, n // 2)))
    yield sparse(MAX_DEGREE, {int(i): rng.integers(-8, 9) / 4 for i in (1, *rng.integers(MAX_DEGREE, size=16))})
    for n in (64, 256, 1024):
        yield from (sparse(n, {i: 0}) for i in (1, 2, int(rng.integers(3, n - 1))))
        yield from (pair(rng, n, first) for first in (0, 1))
        yield sparse(n, {0: -int(rng.integers(4, 16)), 1: 0})
    # A first weight that is 0 or tiny puts a singularity of the log density at the bound, or just beyond it.
    for n in (2, 3, 8, 32, 256):
        for first in (-math.inf, -20, -12, -6):
            yield [first, *draw_logits(dtype, rng, "normal" if n <= 32 else "flat", "softmax", n - 1)]
    yield draw_logits(dtype, rng, "wide", "softmax", 512)


def entropy(case: Bezier) -> Result:
    """The entropy, which for a single Beta has a closed form."""
    present = [i for i, weight in enumerate(case.weights) if weight]
    if len(present) > 1:
        return case.entropy()
    a, b, both = present[0] + 1, case.n - present[0], mp.digamma(case.n + 1)
    want = mp.log(mp.beta(a, b) * case.width) - (a - 1) * (mp.digamma(a) - both) - (b - 1) * (mp.digamma(b) - both)
    return case.dtype.result("entropy", case.k, want, mpf(0), QUADRATURE_SLACK[case.dtype.name])


def weights(case: Bezier, rng: Rng) -> Iterator[Answer]:
    """The weights, their logs and the control points at some indices, which stand in for the value."""
    dtype, n, heaviest = case.dtype, case.n, case.weights.index(max(case.weights))
    indices = range(n) if n <= 8 else sorted({0, 1, heaviest, n - 1, *map(int, rng.integers(n, size=3))})
    for j in indices:
        weight, pull = case.mix([mpf(i == j) for i in range(n)])
        yield "weights", j, dtype.result("weights", case.k, weight, pull) if weight else exact(0)
        yield "log_weights", j, dtype.result("log_weights", case.k, mp.log(weight), weight and pull / weight)
        point, pull = case.mix([mpf(i < j) for i in range(n)])
        yield "control_points", j, dtype.result("control_points", case.k, point, pull) if point else exact(0)
    yield "control_points", n, exact(1)


def answered(dtype: Dtype, rng: Rng) -> Iterator[tuple[Bezier, Iterable[Answer]]]:
    """Every case, with its rows."""
    for index, logits in enumerate(entropy_rows(dtype, rng)):
        case = Bezier(dtype, "sigmoid" if index % 3 == 2 else "softmax", *BOUNDS[index % 4], logits)
        yield case, [("entropy", None, entropy(case))]
    for normalization in ("softmax", "sigmoid"):
        for n, pattern in WEIGHT_CASES:
            case = Bezier(dtype, normalization, *BOUNDS[0], draw_logits(dtype, rng, pattern, normalization, n))
            yield case, weights(case, rng)
    steps = [float(logit) for logit in rng.normal(0, 3, MAX_DEGREE // 8).round() for _ in range(8)]
    lone = sparse(MAX_DEGREE, {int(rng.integers(MAX_DEGREE)): 0})
    for normalization, bounds, logits in (("sigmoid", BOUNDS[1], steps), ("softmax", BOUNDS[0], lone)):
        case = Bezier(dtype, normalization, *bounds, logits)
        yield case, [*results(case, rng, "normal"), *weights(case, rng)]


def tables(dtype: Dtype, rng: Rng) -> Tables:
    """The table of extra cases and the table of their results."""
    return tabulate("bezier_extra", answered(dtype, rng), spell_runs)
