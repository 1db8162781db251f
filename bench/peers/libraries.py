"""How each library moves arrays to and from its device, and waits for it."""

import os
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
import torch

# JAX would take most of the card at first use, and leave PyTorch none.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax.config.update("jax_enable_x64", True)

Array = Any


class Library:
    """NumPy and SciPy, whose arrays never leave the host."""

    def __init__(self, device: str) -> None:
        self.device = device

    def upload(self, array: np.ndarray) -> Array:
        return array

    def download(self, array: Array, reuse: np.ndarray | None) -> np.ndarray:
        """Into an earlier result if the library can: page faults in a new one would cost more than the transfer."""
        return array

    def wait(self, results: Sequence[Array]) -> None:
        """Returns once these results, and all the work queued before them, are done."""

    def release(self) -> None:
        """Gives cached device memory back, for the other libraries."""


class Torch(Library):
    def upload(self, array: np.ndarray) -> Array:
        return torch.from_numpy(array).to(self.device)

    def download(self, array: Array, reuse: np.ndarray | None) -> np.ndarray:
        array = array.detach()
        return (array.cpu() if reuse is None else torch.from_numpy(reuse).copy_(array)).numpy()

    def wait(self, results: Sequence[Array]) -> None:
        if self.device == "cuda":
            torch.cuda.synchronize()

    def release(self) -> None:
        torch.cuda.empty_cache()


class Jax(Library):
    def upload(self, array: np.ndarray) -> Array:
        return jax.device_put(array, jax.devices(self.device)[0])

    def download(self, array: Array, reuse: np.ndarray | None) -> np.ndarray:
        return np.asarray(array)

    def wait(self, results: Sequence[Array]) -> None:
        jax.block_until_ready(results)


class CuPy(Library):
    def __init__(self, device: str) -> None:
        import cupy

        super().__init__(device)
        self.cupy = cupy

    def upload(self, array: np.ndarray) -> Array:
        return self.cupy.asarray(array)

    def download(self, array: Array, reuse: np.ndarray | None) -> np.ndarray:
        return array.get(out=reuse)

    def wait(self, results: Sequence[Array]) -> None:
        self.cupy.cuda.Device().synchronize()

    def release(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()
