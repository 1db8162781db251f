#!/usr/bin/env python3
"""Score distkern and its peers on the accuracy tables: how many rows each gets within tolerance.

Prints one JSON line per operation, type and contender, and then the libraries' versions.
"""

import argparse
import json
import platform
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np
import scipy
import torch

import command
from families import contenders
from harness import Contender, Setup
from problem import Problem
from tables import Case, Tables


def scored(problem: Problem) -> Iterator[Contender]:
    """Compiling for every shape in the tables would take minutes, so torch.compile's code runs eagerly."""
    for contender in contenders(Setup("cpu"), problem):
        repeats_eager = contender.peer == "torch.compile" and contender.kind == "stock"
        if not repeats_eager and (contender.peer, problem.family) != ("jax.jit", "bezier"):
            yield contender


def passes(contender: Contender, case: Case) -> int:
    """Some peers raise where a term overflows, which must cost them only the rows that cause it."""
    try:
        return case.within(contender.result())
    except OverflowError:
        if len(case.rows) == 1:
            return 0
        return sum(passes(contender.part(i, i + 1), case._replace(rows=[row])) for i, row in enumerate(case.rows))


def score(distkern: Path, tables: Tables) -> None:
    rows: Counter[tuple[str, str, str]] = Counter()
    within: Counter[tuple[str, str, str]] = Counter()
    for case in tables.cases():
        peers = list(scored(case.problem))
        if peers:
            rows[case.workload, "", ""] += len(case.rows)
            within[case.workload, "", ""] += case.within(command.solve(distkern, case.problem))
        for contender in peers:
            key = case.workload, contender.peer, contender.kind
            rows[key] += len(case.rows)
            within[key] += passes(contender, case)
    for key, count in rows.items():
        names = dict(zip(("workload", "peer", "kind"), key, strict=True))
        print(json.dumps({**names, "dtype": tables.dtype, "sweep": "accuracy", "rows": count, "within": within[key]}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("distkern", type=Path, help="the command")
    parser.add_argument("tables", type=Path, help="the folder of tables")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # the tables are full of inputs that the peers warn of
    torch.compiler.set_stance("force_eager")
    for dtype in ("float32", "float64"):
        score(args.distkern, Tables(args.tables, dtype))
    libraries = {"PyTorch": torch, "JAX": jax, "NumPy": np, "SciPy": scipy}
    versions = {"Python": platform.python_version()} | {name: module.__version__ for name, module in libraries.items()}
    for name, version in versions.items():
        print(json.dumps({"workload": name, "sweep": "facts", "fact": version}))


if __name__ == "__main__":
    main()
