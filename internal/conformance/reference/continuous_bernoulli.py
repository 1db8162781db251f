"""Continuous Bernoulli: the density on [0, 1] proportional to exp(logit * x)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from mpmath import mp, mpf

from common import (
    Dtype,
    Result,
    Rng,
    Row,
    Tables,
    exact,
    fraction,
    linearise,
    log_odds,
    log_uniform,
    outside,
    sigmoid,
    sign,
    spell,
)

K = 8
POINTWISE = ("log_prob", "prob", "cdf", "sf")
MOMENTS = ("mean", "variance", "entropy")

# Places where an implementation may plausibly change formula, overflow or underflow.
LOGIT_SWITCHES = (1e-4, 1e-3, 0.004, 0.01, 0.1, 0.25, 0.4055, 0.5, 0.6931, 1, 2, 3, 4, 5, 8, 10,
                  16.64, 20, 36.74, 50, 80, 88.72, 103.97, 709.78, 745.13)  # fmt: skip
NEAR_SWITCH = (-1.001, -0.999, 0.999, 1.001)  # factors that land on each side of one, with each sign
PROB_SWITCHES = (1e-3, 0.01, 0.1, 0.25)  # distances from one half
HEADER = ["op", "param_kind", "param", "value", "want", "tol"]

Query = tuple[str, str, float, float | None]  # op, param_kind, param, value


def evaluate(op: str, logit: mpf, x: mpf) -> mpf:
    """The closed form of `op`; `x` is the point or the quantile, for the operations that take one."""
    if logit == 0:
        uniform = {"log_prob": 0, "prob": 1, "cdf": x, "sf": 1 - x, "icdf": x,
                   "mean": 0.5, "variance": mpf(1) / 12, "entropy": 0, "probs": 0.5, "logits": 0}  # fmt: skip
        return mpf(uniform[op])
    with mp.extraprec(3 * max(0, -mp.mag(logit))):  # the moments cancel near zero
        total = mp.expm1(logit)
        mean = -1 / mp.expm1(-logit) - 1 / logit
        forms: dict[str, Callable[[], mpf]] = {
            "log_prob": lambda: logit * x + mp.log(logit / total),
            "prob": lambda: mp.exp(logit * x) * logit / total,
            "cdf": lambda: mp.expm1(logit * x) / total,
            "sf": lambda: mp.expm1(logit * (x - 1)) / mp.expm1(-logit),
            "icdf": lambda: mp.log1p(x * total) / logit,
            "mean": lambda: mean,
            "variance": lambda: 1 / logit**2 - mp.exp(logit) / total**2,
            "entropy": lambda: -logit * mean - mp.log(logit / total),
            "probs": lambda: sigmoid(logit),
            "logits": lambda: logit,
        }
        return forms[op]()


def parameter(dtype: Dtype, kind: str, param: float) -> tuple[mpf, mpf]:
    """A parameter once it is clamped, and its scale."""
    return fraction(min(max(param, dtype.eps), 1 - dtype.eps)) if kind == "probs" else (mpf(param), abs(mpf(param)))


def logit_of(kind: str, theta: mpf) -> mpf:
    """A parameter of either form as a logit."""
    return log_odds(theta) if kind == "probs" else theta


def reference(dtype: Dtype, op: str, kind: str, param: float, value: float | None) -> Result:
    """One row's result."""
    if value is not None:
        if math.isnan(value):
            return exact(math.nan)
        if op == "icdf" and value in (0, 1):
            return exact(value)
        if not 0 <= value <= 1 or (op in ("cdf", "sf") and value in (0, 1)):
            return outside(op, above=value >= 1)

    def at(theta: mpf, x: mpf) -> mpf:
        return evaluate(op, logit_of(kind, theta), x)

    return dtype.result(op, K, *linearise(at, [parameter(dtype, kind, param), fraction(value or 0)], 3 * mp.prec))


def fit(dtype: Dtype, mean: float) -> Result:
    """The logit that has a given mean; its derivative is one over the variance."""
    distance = min(mpf(mean), 1 - mpf(mean))  # of the mean from the mode
    # The mean is convex in a negative logit, so Newton's method from 0 descends to the root. It needs a
    # step for each doubling, so far out it starts from the asymptote instead.
    logit = -1 / distance if distance < 0.01 else mpf(0)
    for _ in range(30):
        variance = evaluate("variance", logit, mpf(0))
        excess = evaluate("mean", logit, mpf(0)) - distance
        logit -= excess / variance
    if abs(excess) > distance * 1e-60:
        raise ArithmeticError(f"no logit found for the mean {mean}")
    result = dtype.result("logit_for_mean", K, logit if mean < 0.5 else -logit, distance / variance)
    return exact(-math.inf) if dtype.overflows(result) else result


def parameters(dtype: Dtype, rng: Rng) -> Iterator[tuple[str, float]]:
    """Fixed parameters, then random ones."""
    sizes = [dtype.denormal, dtype.tiny / 8, 1e-30, 1e-8, 1e-6, 1e-5, 1e3, 1e4, 1e30]
    logits = [0.0] + [s * size for size in sizes for s in (-1, 1)]
    logits += [round(at * f, 9) for at in LOGIT_SWITCHES for f in NEAR_SWITCH]
    logits += [sign(rng) * log_uniform(rng, 1e-8, 1e4) for _ in range(20)]
    logits += list(rng.normal(0, 3, 20))
    yield from (("logits", logit) for logit in dtype.distinct(logits))

    probs = [0, 1e-30, dtype.eps, 2 * dtype.eps, 1e-6, 0.2, 0.7, 1 - 3 * dtype.eps, 1,
             0.5, dtype.step(0.5, 0), dtype.step(0.5, 1)]  # fmt: skip
    probs += [0.5 + s * gap * f for gap in PROB_SWITCHES for s in (-1, 1) for f in (0.999, 1.001)]
    probs += [0.5 + sign(rng) * log_uniform(rng, 1e-7, 1e-3) for _ in range(6)]
    probs += [log_uniform(rng, dtype.eps, 0.1) for _ in range(5)]
    probs += [1 - log_uniform(rng, dtype.eps, 0.1) for _ in range(5)]
    probs += list(rng.random(14))
    yield from (("probs", prob) for prob in dtype.distinct(probs))


def queries(dtype: Dtype, rng: Rng) -> Iterator[Query]:
    """Every row's inputs."""
    edge_params = [("logits", v) for v in (0, -2.5, 100, -1e4, 1e30)]
    edge_params += [("probs", v) for v in (0, 0.7, 1)]
    for kind, param in edge_params:
        param = dtype.round(param)
        ends = [0, 1e-30, 0.5, 1 - dtype.eps, 1, math.nan]
        yield from (("icdf", kind, param, q) for q in dtype.distinct(ends))
        if param in (0, 100):
            ends += [-dtype.tiny, 1 + dtype.eps, -math.inf, math.inf]
        yield from ((op, kind, param, x) for x in dtype.distinct(ends) for op in POINTWISE)

    for kind, param in parameters(dtype, rng):
        yield from ((op, kind, param, None) for op in MOMENTS)
        low, high = log_uniform(rng, 1e-30, 0.1), 1 - log_uniform(rng, dtype.eps, 0.1)
        yield from (("icdf", kind, param, q) for q in dtype.distinct([low, rng.random(), high]))
        bulk = rng.random()
        if kind == "logits" and abs(param) > 20:  # stay where the density does not underflow
            gap = bulk * min(1, 100 / abs(param))
            bulk = gap if param < 0 else 1 - gap
        for x in dtype.distinct([bulk, low if sign(rng) < 0 else high]):
            yield from ((op, kind, param, x) for op in POINTWISE)


def conversion_queries(dtype: Dtype, rng: Rng) -> Iterator[Query]:
    """The inputs of the rows that turn one form of the parameter into another."""
    for kind, param in parameters(dtype, rng):
        yield from ((op, kind, param, None) for op in ("probs", "logits"))

    means = [dtype.denormal, dtype.tiny / 4, dtype.tiny / 4 + dtype.denormal, dtype.tiny, 1e-30, dtype.eps]
    means += [0.5, dtype.step(0.5, 0), dtype.step(0.5, 1), 1 - dtype.eps, dtype.step(1, 0)]
    means += [evaluate("mean", mpf(at * f), mpf(0)) for at in LOGIT_SWITCHES for f in NEAR_SWITCH]
    means += [0.5 + sign(rng) * log_uniform(rng, dtype.eps, 0.1) for _ in range(30)]
    means += [log_uniform(rng, dtype.tiny, 1e-3) for _ in range(15)]
    means += [log_uniform(rng, 1e-3, 0.2) for _ in range(30)]
    means += [1 - log_uniform(rng, dtype.eps, 0.2) for _ in range(30)]
    means += list(rng.uniform(0.01, 0.99, 100))
    yield from (("logit_for_mean", "mean", mean, None) for mean in dtype.distinct(means))


def table(dtype: Dtype, inputs: Iterator[Query]) -> list[Row]:
    """The header, and a row for each query whose result the format can hold."""
    rows = [HEADER]
    for op, kind, param, value in inputs:
        result = fit(dtype, param) if op == "logit_for_mean" else reference(dtype, op, kind, param, value)
        if not dtype.overflows(result):
            rows.append([op, kind, spell(param), spell(value), *dtype.cells(result)])
    return rows


def tables(dtype: Dtype, rng: Rng) -> Tables:
    """The Continuous Bernoulli's tables, which draw from `rng` in turn."""
    return {
        "continuous_bernoulli": table(dtype, queries(dtype, rng)),
        "continuous_bernoulli_conversions": table(dtype, conversion_queries(dtype, rng)),
    }
