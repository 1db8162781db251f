"""The pairs of parameters that the KL rows of the Continuous Bernoulli and the Binomial share."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from mpmath import mpf

from common import Dtype, Rng, log_uniform, sigmoid, sign

KINDS = ("logits", "probs")
KL_OPS = {f"kl_to_{kind}": kind for kind in KINDS}  # op -> the form of the other's parameter

Pair = tuple[str, str, float, float]  # op, param_kind, param, the other's parameter


def in_form(dtype: Dtype, kind: str, logit: float) -> float:
    """The parameter of this form that is nearest to a logit."""
    return dtype.round(sigmoid(mpf(logit)) if kind == "probs" else logit)


def pairs(dtype: Dtype, rng: Rng, repeats: int) -> Iterator[Pair]:
    """Equal, nearly equal, opposite and far parameters, in each of the four pairs of forms."""
    for (op, other_kind), kind in product(KL_OPS.items(), KINDS):
        for _ in range(repeats):
            for logit in (sign(rng) * log_uniform(rng, 1e-4, 0.5), rng.normal(0, 2), sign(rng) * rng.uniform(4, 15)):
                param = in_form(dtype, kind, logit)
                gaps = [log_uniform(rng, 64 * dtype.eps, 1e-3), log_uniform(rng, 1e-3, 0.3), log_uniform(rng, 0.3, 3)]
                others = [logit + sign(rng) * gap * max(1, abs(logit)) for gap in gaps]
                others += [-logit, sign(rng) * log_uniform(rng, 5, 1e3)]
                # Across forms, a gap within the conversion's rounding is beyond a tolerance of the first order.
                if kind == other_kind:
                    yield op, kind, param, param if sign(rng) < 0 else dtype.step(param, 0)
                yield from ((op, kind, param, in_form(dtype, other_kind, other)) for other in others)
