"""Contenders for gradients, by autograd.

With a log_prob's gradient, autograd can give every score, as distkern does, or only their sum, which is all
that training needs. Either may be the faster, so each library is timed both ways.
"""

from collections.abc import Callable, Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import torch

from harness import Array, Contender, Setup
from problem import FUSED, Problem

Function = Callable[..., Array]


def summed(fn: Function) -> Function:
    return lambda *arrays: fn(*arrays).sum()


def by_jax(s: Setup, kind: str, log_prob: Function, *arrays: np.ndarray) -> Iterator[Contender]:
    def every_score(parameter: Array, *rest: Array) -> tuple[Array, Array]:
        scores, pull_back = jax.vjp(lambda p: log_prob(p, *rest), parameter)
        return scores, pull_back(jnp.ones_like(scores))[0]

    yield s.jitted(kind, jax.value_and_grad(summed(log_prob)), *arrays)
    yield s.jitted(kind, every_score, *arrays)._replace(peer="jax.jit of vjp")


def backward(fn: Function, variable: int, *tensors: Array) -> tuple[Array, Array]:
    tensors[variable].requires_grad_()
    results = fn(*tensors)
    return results, torch.autograd.grad(results.sum(), tensors[variable])[0]


def by_torch(s: Setup, kind: str, log_prob: Function, *arrays: np.ndarray) -> Iterator[Contender]:
    yield s.eager(kind, partial(backward, log_prob, 0), *arrays)
    yield s.around_compiled(kind, partial(backward, torch.compile(log_prob, dynamic=False), 0), *arrays)

    def one_graph(*tensors: Array) -> tuple[Array, Array]:
        """Both passes compile together, so nothing need be saved between them."""
        grad, total = torch.func.grad_and_value(summed(log_prob))(*tensors)
        return total, grad

    yield s.compiled(kind, one_graph, *arrays)._replace(peer="torch.compile of torch.func")


def stock_torch(s: Setup, p: Problem, forward: Function, also_compiled: bool) -> Iterator[Contender]:
    """The problem's operation, given the function that it is, or is the sum or the gradient of."""
    fn = (lambda *tensors: forward(*tensors).sum(-1)) if p.summed else forward
    variable = len(p.arrays) - 1 if p.op.endswith("_value") else 0
    if p.op == FUSED:
        yield from by_torch(s, "stock", fn, *p.arrays)
        return
    yield s.eager("stock", fn if p.op == p.forward else partial(backward, fn, variable), *p.arrays)
    if also_compiled:
        yield s.compiled("stock", fn if p.op == p.forward else torch.func.grad(summed(fn), variable), *p.arrays)


def stock_jax(s: Setup, p: Problem, forward: Function) -> Iterator[Contender]:
    fn = (lambda *arrays: forward(*arrays).sum(-1)) if p.summed else forward
    if p.op == FUSED:
        yield from by_jax(s, "stock", fn, *p.arrays)
    else:
        yield s.jitted("stock", fn if p.op == p.forward else jax.grad(summed(fn)), *p.arrays)
