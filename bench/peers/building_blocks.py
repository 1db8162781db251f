"""Contenders for logsumexp, its gradient and the Bernstein basis."""

from collections.abc import Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import scipy.special
import scipy.stats
import torch

from harness import Array, Contender, Setup
from problem import Problem
from workloads import DEGREE


def logsumexp(s: Setup, p: Problem) -> Iterator[Contender]:
    name = "logsumexp" if p.op == p.forward else "softmax"
    by_torch, by_jax, rows = getattr(torch, name), getattr(jax.nn, name), p.parameter
    has_target = name == "logsumexp" and rows.shape[-1] == DEGREE
    yield s.eager("stock", lambda r: by_torch(r, -1), rows).for_targets(has_target)
    yield s.compiled("stock", lambda r: by_torch(r, -1), rows).for_targets(has_target)
    yield s.jitted("stock", lambda r: by_jax(r, -1), rows).for_targets(has_target)
    yield from s.on_host("scipy", partial(getattr(scipy.special, name), axis=-1), rows)


def bernstein(s: Setup, p: Problem) -> Iterator[Contender]:
    """The basis at t is the Binomial's probability of each count."""
    degree, logarithm = p.degree, p.op == "log_prob"
    mass = "logpmf" if logarithm else "pmf"

    def by_torch(t: Array) -> Array:
        k = torch.arange(degree + 1, dtype=t.dtype, device=t.device)
        logs = torch.distributions.Binomial(degree, t[:, None], validate_args=False).log_prob(k)
        return logs if logarithm else logs.exp()

    def by_jax(t: Array) -> Array:
        return getattr(jax.scipy.stats.binom, mass)(jnp.arange(degree + 1, dtype=t.dtype), degree, t[:, None])

    def by_scipy(t: np.ndarray) -> np.ndarray:
        return getattr(scipy.stats.binom, mass)(np.arange(degree + 1), degree, t[:, None])

    yield s.eager("stock", by_torch, p.parameter)
    yield s.compiled("stock", by_torch, p.parameter)
    yield s.jitted("stock", by_jax, p.parameter)
    yield from s.on_host("scipy", by_scipy, p.parameter, thinning=16)
