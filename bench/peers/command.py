"""Solves a problem with the distkern command, for the peers' results to be held against."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from problem import FUSED, Problem


def command_line(p: Problem) -> list[str | np.ndarray]:
    if p.family == "logsumexp":
        return ["logsumexp", "--value", p.parameter, *(["--grad"] if p.op != p.forward else [])]
    if p.family == "bernstein":
        return ["bernstein", f"--degree={p.degree}", "--value", p.parameter, *(["--log"] if p.op == "log_prob" else [])]
    line: list[str | np.ndarray] = [p.family, "grad_log_prob" if p.op == FUSED else p.op, f"--{p.form}", p.parameter]
    if p.family == "bezier":
        line += ["--low=0", "--up=1", f"--normalization={p.normalization}"]
    if p.total_count is not None:
        line += ["--total-count", p.total_count]
    if p.value is not None:
        line += [f"--other-{p.other_form}" if p.op == "kl" else "--value", p.value]
    if p.sample_shape:
        line += ["--shape", ",".join(map(str, p.sample_shape))]
    return [*line, "--sum"] if p.summed else line


def solve(distkern: Path, problem: Problem) -> np.ndarray:
    """For log_prob with its gradient, gives the gradient."""
    with tempfile.TemporaryDirectory() as folder:
        words, out = [str(distkern)], Path(folder, "out.npy")
        for i, word in enumerate(command_line(problem)):
            if isinstance(word, np.ndarray):
                np.save(path := Path(folder, f"{i}.npy"), word)
                word = str(path)
            words.append(word)
        run = subprocess.run([*words, "--device=cpu", f"--out={out}"], capture_output=True, text=True)
        if run.returncode != 0:
            raise RuntimeError(run.stderr.strip())
        return np.load(out)
