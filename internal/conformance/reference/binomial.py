"""Binomial: exact masses, tails by continued fraction, entropy by a strided sum."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from statistics import NormalDist

from mpmath import mp, mpf

from common import Dtype, Result, Rng, Row, Tables, exact, log_uniform, outside, sigmoid, sign, spell

K_CLOSED, K_SUMMED = 8, 64
MAX_SUMMED_COUNT = 10**9  # the largest count given cdf, sf, icdf and entropy rows
HEADER = ["op", "param_kind", "total_count", "param", "value", "want", "tol"]


def beta_fraction(a: int, b: int, x: mpf) -> mpf:
    """The continued fraction of DLMF 8.17.22, which is quick for x < (a+1) / (a+b+2)."""
    threshold = mp.ldexp(1, -mp.prec // 2)
    value, upper, lower = mpf(1), mpf(1), mpf(0)
    for m in itertools.count():
        before = value
        for top, bottom in ((-(a + m) * (a + b + m), (a + 2 * m) * (a + 2 * m + 1)),
                            ((m + 1) * (b - m - 1), (a + 2 * m + 1) * (a + 2 * m + 2))):
            term = x * top / bottom
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            value *= upper * lower
        if m + 1 == b or abs(value / before - 1) < threshold:
            break
    return 1 / value


class Binomial:
    """One distribution. Sensitivities are derivatives in the logit, times `scale`."""

    def __init__(self, dtype: Dtype, kind: str, n: int, param: float) -> None:
        self.dtype, self.n = dtype, n
        theta = mpf(param)
        if kind == "probs":
            self.p, self.q = theta, 1 - theta
            self.scale = 1 / max(self.p, self.q)  # min(p, q) * d logit / d p
        else:
            self.p, self.q = sigmoid(theta), sigmoid(-theta)
            # At least 1, or no implementation could round p = sigmoid(logit) near logit 0.
            self.scale = max(abs(theta), 1) if math.isfinite(param) else mpf(0)
        self.mean, self.variance = n * self.p, n * self.p * self.q
        self.sigma = float(mp.sqrt(self.variance))
        self.atom = None if self.variance else int(self.mean)  # the only outcome, if just one

    def log_mass(self, k: int) -> mpf:
        """log P[X = k] for k in [0, n]."""
        if self.atom is not None:
            return mpf(0) if k == self.atom else -mp.inf
        ways = mp.loggamma(self.n + 1) - mp.loggamma(k + 1) - mp.loggamma(self.n - k + 1)
        return ways + k * mp.log(self.p) + (self.n - k) * mp.log(self.q)

    def log_prob(self, k: int) -> Result:
        if not 0 <= k <= self.n:
            return outside("log_prob", above=k > 0)
        slope = abs(k - self.mean)
        return self.dtype.result("log_prob", K_CLOSED, self.log_mass(k), self.scale * slope)

    def slope(self, k: int) -> mpf:
        """The derivative of P[X > k] in the logit."""
        return (self.n - k) * self.p * mp.exp(self.log_mass(k))

    def split(self, k: int, slope: mpf) -> tuple[mpf, mpf]:
        """The values of `tails` where neither is 0."""
        n = self.n
        if self.p * (n + 3) < k + 2:
            sf = slope / (k + 1) * beta_fraction(k + 1, n - k, self.p)
            return 1 - sf, sf
        cdf = slope / (n - k) * beta_fraction(n - k, k + 1, self.q)
        return cdf, 1 - cdf

    def tails(self, k: int) -> tuple[Result, Result]:
        """P[X <= k] and P[X > k]."""
        n = self.n
        if not 0 <= k < n or self.atom is not None:
            above = k >= (n if self.atom is None else self.atom)
            return outside("cdf", above), outside("sf", above)
        slope = self.slope(k)
        cdf, sf = self.split(k, slope)
        return (self.dtype.result("cdf", K_SUMMED, cdf, self.scale * slope),
                self.dtype.result("sf", K_SUMMED, sf, self.scale * slope))

    def search(self, z: float, reaches: Callable[[int], bool]) -> int:
        """The least count that reaches a level, which is about z standard deviations from the mean."""
        guess = int(self.mean + z * self.sigma + (z * z - 1) * (self.q - self.p) / 6)
        low, high, stride = -1, self.n, 1
        guess = min(max(guess, 0), high - 1)
        while high - low > 1:  # gallop away from the guess, then bisect
            k = guess if low < guess < high else (low + high) // 2
            if reaches(k):
                high, guess = k, k - stride
            else:
                low, guess = k, k + stride
            stride *= 2
        return high

    def icdf(self, q: float) -> int | None:
        """The smallest k with cdf(k) >= q, or None if q is within tolerance of a step."""
        if q in (0, 1):
            return 0 if q == 0 and self.tails(0)[0].want > self.tails(0)[0].tol else None
        steps = {-1: exact(0), self.n: exact(1)}

        def reaches(k: int) -> bool:
            steps[k] = self.tails(k)[0]
            return bool(steps[k].want >= q)

        least = self.search(NormalDist().inv_cdf(q), reaches)
        return least if all(abs(steps[k].want - q) > steps[k].tol for k in (least - 1, least)) else None

    def entropy_and_slope(self) -> tuple[mpf, mpf]:
        """The entropy and its derivative in the logit.

        Sum every (sigma / 4)-th term: the summand is so smooth that this errs by < 1e-25.
        """
        total = slope = mpf(0)
        if self.atom is None:
            stride, reach = max(1, int(self.sigma / 4)), int(15 * self.sigma) + 60
            centre = int(self.mean)
            for k in range(max(0, centre - reach), min(self.n, centre + reach) + 1, stride):
                log_mass = self.log_mass(k)
                term = -stride * mp.exp(log_mass) * log_mass
                total += term
                slope += term * (k - self.mean)
        return total, slope

    def entropy(self) -> Result:
        total, slope = self.entropy_and_slope()
        return self.dtype.result("entropy", K_SUMMED, total, self.scale * abs(slope))

    def moments(self) -> Iterator[tuple[str, Result]]:
        spread = self.scale * self.variance
        yield "mean", self.dtype.result("mean", K_CLOSED, self.mean, spread)
        skew = spread * abs(self.q - self.p)
        yield "variance", self.dtype.result("variance", K_CLOSED, self.variance, skew)
        if self.n <= MAX_SUMMED_COUNT:
            yield "entropy", self.entropy()


def parameters(dtype: Dtype, rng: Rng) -> Iterator[tuple[str, int, float]]:
    """Fixed (param_kind, total_count, param) triples, then random ones."""
    fixed = {
        "probs": [(0, 0.3), (0, 0), (0, 1), (1, 0.5), (10, 0), (10, 1), (10**9, 0), (10**15, 1),
                  (10, 0.3), (2, 1e-30), (25, 1e-30), (10**9, 1e-30), (10**15, 1e-30), (26, 0.5),
                  (100, 1 - dtype.eps / 2), (1000, 0.5), (10**6, 0.3), (2**24 + 1, 0.5),
                  (10**9, 0.5), (10**9, 1e-8), (10**9, 1 - dtype.eps), (2**31, 0.25),
                  (2**32 + 1, 0.75), (10**15, 0.5), (10**15, 1e-14)],
        "logits": [(0, math.inf), (7, math.inf), (7, -math.inf), (10**15, -math.inf), (1, 200),
                   (50, -200), (10**9, 200), (10**15, -200), (20, 90), (20, -104), (100, 17),
                   (1000, 37), (15, 0), (1000, 0), (10**9, 0), (10**15, 0), (10**6, 1e-8),
                   (10**12, -1e-3), (10**9, 18), (10**15, 30)],
    }
    for kind, pairs in fixed.items():
        yield from ((kind, n, dtype.round(param)) for n, param in pairs)
    for low, high, repeats in ((1, 40, 6), (40, 1e4, 8), (1e4, 1e9, 7), (1e9, 1e15, 4)):
        for _ in range(repeats):
            n = [int(log_uniform(rng, low, high)) for _ in range(4)]
            rare = min(0.4, log_uniform(rng, 0.01, 300) / n[1])
            yield "probs", n[0], dtype.round(rng.random())
            yield "probs", n[1], dtype.round(rare if sign(rng) < 0 else 1 - max(rare, dtype.eps))
            yield "logits", n[2], dtype.round(rng.normal(0, 2))
            yield "logits", n[3], dtype.round(sign(rng) * log_uniform(rng, 1e-3, 200))


def rows_for(dtype: Dtype, rng: Rng, kind: str, n: int, param: float) -> Iterator[Row]:
    """All the rows of one distribution."""
    dist = Binomial(dtype, kind, n, param)
    head = [kind, str(n), spell(param)]
    for op, result in dist.moments():
        yield [op, *head, "", *dtype.cells(result)]

    deepest = math.sqrt(-2 * math.log(dtype.tiny))  # in standard deviations
    scores = [rng.normal(), -rng.uniform(2, deepest), rng.uniform(2, deepest)]
    near = [int(mp.nint(dist.mean + z * max(dist.sigma, 0.3))) for z in scores]
    inner = [k if 0 <= k <= n else int(rng.integers(0, n + 1)) for k in near]
    counts = sorted({*inner, 0 if sign(rng) < 0 else n})
    if n in (0, 7, 10):
        counts = sorted({*counts, -1, 0, n, n + 1})
    for k in sorted({*counts, 0, n, min(n, 1) if sign(rng) < 0 else max(0, n - 1)}):
        yield ["log_prob", *head, str(k), *dtype.cells(dist.log_prob(k))]
    if n > MAX_SUMMED_COUNT:
        return

    for k in counts:
        for op, result in zip(("cdf", "sf"), dist.tails(k), strict=True):
            yield [op, *head, str(k), *dtype.cells(result)]
    levels = [log_uniform(rng, 1e-30, 0.01), rng.random(),
              1 - log_uniform(rng, 1e3 * dtype.eps, 0.1)]
    for q in dtype.distinct(levels + ([0] if n <= 10 else [])):
        if (quantile := dist.icdf(q)) is not None:
            yield ["icdf", *head, spell(q), str(quantile), "0"]


def tables(dtype: Dtype, rng: Rng) -> Tables:
    """The Binomial table. No result here can overflow either format."""
    rows = [HEADER]
    for kind, n, param in parameters(dtype, rng):
        rows += rows_for(dtype, rng, kind, n, param)
    return {"binomial": rows}
