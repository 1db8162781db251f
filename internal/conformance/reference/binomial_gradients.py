"""Binomial: gradients and the KL divergence."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

from mpmath import mp, mpf

from binomial import HEADER, K_CLOSED, K_SUMMED, Binomial
from binomial_extra import MAX_COUNT
from common import CANCELLING_BITS, Dtype, Result, Rng, Tables, exact, fraction, linearise, log_uniform, sign, spell
from divergence import KL_OPS, pairs

Query = tuple[str, str, int, float, float | None]  # op, param_kind, total_count, param, value


def parameter(kind: str, param: float) -> tuple[mpf, mpf]:
    """A parameter and its scale."""
    if kind == "probs":
        return fraction(param)
    return mpf(param), mpf(max(abs(param), 1) if math.isfinite(param) else 0)


def by_logit(op: str, dist: Binomial, k: int) -> mpf:
    """A gradient by the logit."""
    if op == "grad_log_prob":
        return k * dist.q - (dist.n - k) * dist.p  # k - n p, whatever p rounds to
    if op == "grad_cdf":
        return -dist.slope(k)
    return dist.variance if op == "grad_mean" else dist.entropy_and_slope()[1]


def limit_by_prob(op: str, dist: Binomial, k: int) -> mpf:
    """A gradient by p, where that is 0 or 1: the limit from inside."""
    n, inward = dist.n, -1 if dist.p else 1
    limits = {
        "grad_log_prob": inward * (-n if k == dist.atom else math.inf),
        "grad_cdf": -n if k == (n - 1) * dist.p else 0,
        "grad_mean": n,
        "grad_entropy": inward * math.inf,
    }
    return mpf(limits[op])


def gradient(dtype: Dtype, op: str, kind: str, n: int, param: float, k: int) -> Result:
    """A gradient by the parameter as it is given."""
    if n == 0 or not 0 <= k <= (n - 1 if op == "grad_cdf" else n):
        return exact(0)

    def at(theta: mpf) -> mpf:
        dist = Binomial(dtype, kind, n, theta)
        if kind == "logits":
            return by_logit(op, dist, k)
        return by_logit(op, dist, k) / (dist.p * dist.q) if dist.variance else limit_by_prob(op, dist, k)

    roundings = K_CLOSED if op in ("grad_log_prob", "grad_mean") else K_SUMMED
    return dtype.result(op, roundings, *linearise(at, [parameter(kind, param)], 2 * mp.prec))


def divergence(dtype: Dtype, kind: str, n: int, param: float, other_kind: str, other_param: float) -> Result:
    """KL(this || other), which is n times that of one trial."""
    if n == 0 or (kind, param) == (other_kind, other_param):
        return exact(0)

    def at(theta: mpf, other_theta: mpf) -> mpf:
        this, other = Binomial(dtype, kind, 1, theta), Binomial(dtype, other_kind, 1, other_theta)
        outcomes = ((this.p, other.p), (this.q, other.q))
        return n * sum(mass * (mp.log(mass) - mp.log(other_mass)) for mass, other_mass in outcomes if mass)

    inputs = [parameter(kind, param), parameter(other_kind, other_param)]
    return dtype.result("kl", K_SUMMED, *linearise(at, inputs, CANCELLING_BITS))


def parameters(dtype: Dtype, rng: Rng) -> Iterator[tuple[str, int, float]]:
    """Fixed (param_kind, total_count, param) triples, then random ones."""
    fixed = {
        "probs": [(0, 0.3), (0, 0), (1, 0), (1, 1), (5, 0), (5, 1), (MAX_COUNT, 0), (MAX_COUNT, 1), (1, 0.3), (5, 0.3),
                  (26, 0.5), (40, dtype.step(0.5, 1)), (25, 1e-30), (3, dtype.denormal), (100, dtype.step(1, 0)),
                  (10**9, 1e-8), (MAX_COUNT - 1, 0.3), (MAX_COUNT, 1e-14)],
        "logits": [(0, math.inf), (5, math.inf), (5, -math.inf), (MAX_COUNT, math.inf), (15, 0), (2, dtype.tiny * 1e8),
                   (1000, 30), (20, -100), (10, 800), (MAX_COUNT, -100), (MAX_COUNT, -730), (7, 1e9), (7, -dtype.huge),
                   (5 * 10**6, -8), (10**12, -1e-3), (MAX_COUNT, 0), (MAX_COUNT, 30)],
    }
    for kind, counts_and_params in fixed.items():
        yield from ((kind, n, dtype.round(param)) for n, param in counts_and_params)
    for low, high in ((2, 16), (16, 100), (100, 1e3), (1e3, 1e5), (1e5, 1e9), (1e9, MAX_COUNT)):
        n = [int(log_uniform(rng, low, high)) for _ in range(4)]
        rare = [min(0.4, log_uniform(rng, 0.1, 1000) / count) for count in n]
        yield "probs", n[0], dtype.round(rng.random())
        yield "probs", n[1], dtype.round(rare[1] if sign(rng) < 0 else 1 - max(rare[1], dtype.eps))
        yield "logits", n[2], dtype.round(rng.normal(0, 2))
        yield "logits", n[3], dtype.round(sign(rng) * math.log(rare[3]))


def gradient_queries(dtype: Dtype, rng: Rng) -> Iterator[Query]:
    """The inputs of the gradients' rows."""
    yield "grad_log_prob", "logits", 5 * 10**6, -8, 3849
    for kind, n, param in parameters(dtype, rng):
        yield from ((op, kind, n, param, None) for op in ("grad_mean", "grad_entropy"))
        dist = Binomial(dtype, kind, n, param)
        scores = [rng.normal(), sign(rng) * rng.uniform(2, math.sqrt(-2 * math.log(dtype.tiny)))]
        counts = {min(max(int(mp.nint(dist.mean + z * max(dist.sigma, 0.3))), 0), n) for z in scores}
        counts |= {-1, 0, 1, n - 1, n, n + 1} if n in (0, 5) else {int(rng.choice([0, 1, n - 1, n]))}
        yield from ((op, kind, n, param, k) for k in sorted(counts) for op in ("grad_log_prob", "grad_cdf"))


def divergence_queries(dtype: Dtype, rng: Rng) -> Iterator[Query]:
    """The inputs of the KL rows."""
    ends = [("probs", 0.0), ("probs", 0.5), ("probs", 1.0), ("logits", -math.inf), ("logits", 0), ("logits", math.inf)]
    for (kind, param), (other_kind, other) in product(ends, ends):
        yield f"kl_to_{other_kind}", kind, 5, param, other
    yield from (("kl_to_probs", "probs", 0, 0.5, 0), ("kl_to_logits", "logits", 0, math.inf, -math.inf))

    huge, denormal = dtype.huge, dtype.denormal
    extremes = {
        ("logits", "logits"): [(3, 1e-8, -1e-8), (7, 30, 31), (MAX_COUNT, -100, -101), (7, 100, -100), (7, 800, 801),
                               (MAX_COUNT, -730, -720), (1, 1e9, -1e9), (2, 1e9, 1), (2, 1e9, math.inf),
                               (1, huge, -huge / 2), (MAX_COUNT, huge, -huge), (5, huge, huge / 2)],
        ("probs", "probs"): [(9, 1e-30, 2e-30), (9, denormal, 0.5), (MAX_COUNT, 0, 1e-30), (2, 1, dtype.step(1, 0)),
                             (MAX_COUNT, 0.5, dtype.step(0.5, 1))],
        ("probs", "logits"): [(4, 0, -30), (4, 1, 800), (4, 1e-30, -70), (4, denormal, -800), (4, 0.25, 1e9)],
    }
    for forms, triples in extremes.items():
        for n, *params in triples:
            both = list(zip(forms, map(dtype.round, params), strict=True))
            for (kind, param), (other_kind, other) in (both, both[::-1]):
                yield f"kl_to_{other_kind}", kind, n, param, other
    for op, kind, param, other in pairs(dtype, rng, repeats=2):
        yield op, kind, int(log_uniform(rng, 1, 100 if sign(rng) < 0 else MAX_COUNT)), param, other


def tables(dtype: Dtype, rng: Rng) -> Tables:
    """The table of the Binomial's gradients and divergences."""
    rows = [HEADER]
    for op, kind, n, param, value in dict.fromkeys([*gradient_queries(dtype, rng), *divergence_queries(dtype, rng)]):
        if op in KL_OPS:
            answer, spelled = divergence(dtype, kind, n, param, KL_OPS[op], value or 0), spell(value)
        else:
            answer, spelled = gradient(dtype, op, kind, n, param, int(value or 0)), "" if value is None else str(value)
        if result := dtype.saturated(answer):
            rows.append([op, kind, str(n), spell(param), spelled, *dtype.cells(result)])
    return {"binomial_gradients": rows}
