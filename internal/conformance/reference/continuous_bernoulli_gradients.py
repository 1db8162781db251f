"""Continuous Bernoulli: gradients, as differences of the closed forms, and the KL divergence."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

from mpmath import mpf

from common import CANCELLING_BITS, Dtype, Result, Rng, Tables, exact, fraction, linearise, log_uniform, sign, spell
from continuous_bernoulli import HEADER, K, Query, evaluate, logit_of, parameter
from divergence import KL_OPS, pairs

POINTWISE = ("grad_log_prob", "grad_cdf", "grad_sample")
MOMENTS = ("grad_mean", "grad_entropy")
STEP = 2.0**-700  # of the central difference, whose error is the square of this


def slope(op: str, logit: mpf, x: mpf) -> mpf:
    """The derivative of a forward operation in the logit."""
    return (evaluate(op, logit + STEP, x) - evaluate(op, logit - STEP, x)) / (2 * STEP)


def gradient(op: str, logit: mpf, x: mpf) -> mpf:
    """A gradient by the logit."""
    if op not in ("grad_cdf", "grad_sample"):
        return slope(op.removeprefix("grad_"), logit, x)
    # No precision resolves a change in the heavier tail at the largest logits.
    rise = slope("cdf", logit, x) if evaluate("cdf", logit, x) < 0.5 else -slope("sf", logit, x)
    return rise if op == "grad_cdf" else -rise / evaluate("prob", logit, x)


def divergence(dtype: Dtype, kind: str, param: float, other_kind: str, other_param: float) -> Result:
    """KL(this || other). The log densities are linear, so their mean difference is that at the mean."""
    inputs = [parameter(dtype, kind, param), parameter(dtype, other_kind, other_param)]
    if kind == other_kind and inputs[0] == inputs[1]:
        return exact(0)

    def at(theta: mpf, other_theta: mpf) -> mpf:
        logit, other = logit_of(kind, theta), logit_of(other_kind, other_theta)
        mean = evaluate("mean", logit, mpf(0))
        return evaluate("log_prob", logit, mean) - evaluate("log_prob", other, mean)

    return dtype.result("kl", K, *linearise(at, inputs, CANCELLING_BITS))


def reference(dtype: Dtype, op: str, kind: str, param: float, value: float | None) -> Result:
    """One row's result."""
    if value is not None:
        if op in KL_OPS:
            return divergence(dtype, kind, param, KL_OPS[op], value)
        if math.isnan(value):
            return exact(math.nan)
        if not 0 <= value <= 1 or (value in (0, 1) and not op.startswith("grad_log_prob")):
            return exact(0)
    clamped, scale = parameter(dtype, kind, param)
    if clamped != param and op != "grad_log_prob_value":
        return exact(0)

    def at(theta: mpf, x: mpf) -> mpf:
        logit = logit_of(kind, theta)
        if op == "grad_log_prob_value":
            return logit
        return gradient(op, logit, x) / (theta * (1 - theta) if kind == "probs" else 1)

    return dtype.result(op, K, *linearise(at, [(clamped, scale), fraction(value or 0)], CANCELLING_BITS))


def parameters(dtype: Dtype, rng: Rng) -> Iterator[tuple[str, float]]:
    """Fixed parameters, then random ones."""
    sizes = [dtype.denormal, dtype.tiny * 1e8, 1e-8, 1, 30, 100, 800, 1e9, math.sqrt(dtype.huge) * 2, dtype.huge]
    logits = [s * size for size in sizes for s in (-1, 1)]
    # A draw in each octave reaches every range that an implementation may give a formula of its own.
    logits += [sign(rng) * 2 ** (octave + rng.random()) for octave in range(-8, 10)]
    logits += [sign(rng) * log_uniform(rng, 1e-7, 1e-2) for _ in range(3)]
    logits += list(rng.normal(0, 3, 8))
    yield from (("logits", logit) for logit in dtype.distinct(logits))

    eps = dtype.eps
    probs = [dtype.step(eps, 0), eps, dtype.step(eps, 1), 1 - 2 * eps, 1 - eps, dtype.step(1, 0),
             0.5, dtype.step(0.5, 0), dtype.step(0.5, 1), 0.501953125]  # fmt: skip
    probs += [0.5 + sign(rng) * log_uniform(rng, 1e-6, 0.1) for _ in range(3)]
    probs += [log_uniform(rng, eps, 0.1), 1 - log_uniform(rng, eps, 0.1), *rng.random(4)]
    yield from (("probs", prob) for prob in dtype.distinct(probs))


def gradient_queries(dtype: Dtype, rng: Rng) -> Iterator[Query]:
    """The inputs of the gradients' rows."""
    for kind, param in (("logits", 0), ("logits", -2.5), ("logits", 100), ("logits", -1e30), ("probs", 0),
                        ("probs", 0.7), ("probs", 1)):
        param = dtype.round(param)
        ends = [0, dtype.tiny * 1e4, 0.5, dtype.step(1, 0), 1, math.nan]
        yield from ((op, kind, param, None) for op in MOMENTS)
        yield from (("grad_icdf", kind, param, q) for q in dtype.distinct(ends))
        if param == -2.5:
            ends += [-dtype.tiny, 1 + dtype.eps, -math.inf, math.inf, dtype.denormal]
        elif param == 0:
            ends.append(2)
        yield from ((op, kind, param, x) for x in dtype.distinct(ends) for op in (*POINTWISE, "grad_log_prob_value"))

    for kind, param in parameters(dtype, rng):
        yield from ((op, kind, param, None) for op in MOMENTS)
        low, high = log_uniform(rng, 1e-30, 0.1), 1 - log_uniform(rng, dtype.eps, 0.1)
        yield from (("grad_icdf", kind, param, q) for q in dtype.distinct([low, rng.random(), high]))
        points = [rng.random(), low if sign(rng) < 0 else high]
        if kind == "logits" and abs(param) > 20:  # one where the density does not underflow
            gap = log_uniform(rng, 0.01, 20) / abs(param)
            points.append(gap if param < 0 else 1 - gap)
        yield "grad_log_prob_value", kind, param, dtype.round(points[0])
        yield from ((op, kind, param, x) for x in dtype.distinct(points) for op in POINTWISE)


def divergence_queries(dtype: Dtype, rng: Rng) -> Iterator[Query]:
    """The inputs of the KL rows."""
    huge, small = dtype.huge, dtype.tiny * 1e8
    logits = [(-500, 20), (-0.1343, -0.034), (0, 0), (0, small), (small, -small), (0, 1e-8), (1e-8, -1e-8), (0, 1),
              (30, 31), (100, 100), (100, -100), (800, 801), (-800, -1e9), (1e9, 1e9), (1e9, 1.001e9), (1e9, -1e9),
              (1e9, 0), (0.5, 1e9), (small, huge), (huge, huge), (huge, huge / 2), (-huge, 1), (huge, -huge / 4),
              (huge / 4, -huge / 4)]  # fmt: skip
    for pair in logits:
        yield from (("kl_to_logits", "logits", dtype.round(a), dtype.round(b)) for a, b in (pair, pair[::-1]))
    probs = dtype.distinct([0, dtype.eps, 2 * dtype.eps, 0.5, dtype.step(0.5, 1), 1])
    yield from (("kl_to_probs", "probs", p, other) for p, other in product(probs, probs))
    for p, logit in product((0, 0.5, 1), dtype.distinct([0, 1e-8, -30, 800, -huge / 2])):
        yield from (("kl_to_logits", "probs", p, logit), ("kl_to_probs", "logits", logit, p))
    yield from pairs(dtype, rng, repeats=4)


def tables(dtype: Dtype, rng: Rng) -> Tables:
    """The table of the Continuous Bernoulli's gradients and divergences."""
    rows = [HEADER]
    for op, kind, param, value in dict.fromkeys([*gradient_queries(dtype, rng), *divergence_queries(dtype, rng)]):
        if result := dtype.saturated(reference(dtype, op, kind, param, value)):
            rows.append([op, kind, spell(param), spell(value), *dtype.cells(result)])
    return {"continuous_bernoulli_gradients": rows}
