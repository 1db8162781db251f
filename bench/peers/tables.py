"""Reads the accuracy tables as problems. internal/conformance/reference/README.md describes them."""

import csv
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from problem import Problem

Row = dict[str, str]

# SciPy's entropy is a sum over counts, which it cannot finish for large ones.
GREATEST_COUNT_FOR_ENTROPY = 1e5
ROW_OPS = ("weights", "log_weights", "control_points")


class Case(NamedTuple):
    """Rows of a table that one call can compute."""

    workload: str
    problem: Problem
    rows: list[Row]
    entry: str | None = None  # the column that picks an entry, where each result is a row

    def within(self, results: np.ndarray) -> int:
        """How many rows pass."""
        if self.entry:
            results = results[np.arange(len(self.rows)), column(self.rows, self.entry, "int64")]
        got, want = results.astype(float), column(self.rows, "want")
        close = np.abs(got - want) <= column(self.rows, "tol")
        return int((close | (got == want) | (np.isnan(got) & np.isnan(want))).sum())


def column(rows: list[Row], name: str, dtype: str = "float64") -> np.ndarray:
    return np.array([float(row[name]) for row in rows]).astype(dtype)


def numbers(cell: str) -> list[float]:
    runs = (run.partition("*") for run in cell.split())
    return [float(number) for number, _, copies in runs for _ in range(int(copies or 1))]


def grouped(rows: list[Row], key: Callable[[Row], Hashable]) -> Iterator[tuple[Row, list[Row]]]:
    """Each group of rows, after its first."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return ((group[0], group) for group in groups.values())


@dataclass(frozen=True)
class Tables:
    folder: Path
    dtype: str

    def read(self, *stems: str) -> list[Row]:
        paths = (self.folder / f"{stem}_f{self.dtype.removeprefix('float')}.csv" for stem in stems)
        return [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]

    def elementwise(self, family: str, *stems: str) -> Iterator[Case]:
        def feasible(row: Row) -> bool:
            return row["op"] != "entropy" or float(row.get("total_count", 0)) <= GREATEST_COUNT_FOR_ENTROPY

        for first, rows in grouped([*filter(feasible, self.read(*stems))], lambda r: (r["op"], r["param_kind"])):
            op, _, other_form = first["op"].partition("_to_")
            counted = family == "binomial"
            value_type = "int64" if counted and op not in ("icdf", "isf", "kl") else self.dtype
            value = column(rows, "value", value_type) if first["value"] else None
            total_count = column(rows, "total_count", "int64") if counted else None
            parameter = column(rows, "param", self.dtype)
            problem = Problem(family, op, parameter, value, total_count, first["param_kind"], other_form)
            yield Case(f"{family}/{op}", problem, rows)

    def bezier(self, stem: str) -> Iterator[Case]:
        """The peers are written for [0, 1] alone."""
        cases = {row["case"]: row for row in self.read(f"{stem}_cases") if (row["low"], row["up"]) == ("0", "1")}
        logits = {name: numbers(case["logits"]) for name, case in cases.items()}
        joined = [row | cases[row["case"]] for row in self.read(stem) if row["case"] in cases]
        for first, rows in grouped(joined, lambda r: (r["op"], r["normalization"], len(logits[r["case"]]))):
            op, parameter = first["op"], np.array([logits[row["case"]] for row in rows], self.dtype)
            value = column(rows, "value", self.dtype) if first["value"] and op not in ROW_OPS else None
            index = "value" if op in ROW_OPS else "index" if first.get("index") else None
            problem = Problem("bezier", op, parameter, value, normalization=first["normalization"])
            yield Case(f"bezier/{op}", problem, rows, index)

    def logsumexp(self, op: str, stem: str, index: str | None) -> Iterator[Case]:
        for _, rows in grouped(self.read(stem), lambda r: len(numbers(r["values"]))):
            values = np.array([numbers(row["values"]) for row in rows], self.dtype)
            yield Case(op, Problem("logsumexp", op, values), rows, index)

    def bernstein(self, workload: str, op: str, *stems: str) -> Iterator[Case]:
        for first, rows in grouped(self.read(*stems), lambda r: r["degree"]):
            problem = Problem("bernstein", op, column(rows, "t", self.dtype), degree=int(first["degree"]))
            yield Case(workload, problem, rows, "index")

    def cases(self) -> Iterator[Case]:
        stem = "continuous_bernoulli"
        yield from self.elementwise("continuous-bernoulli", stem, f"{stem}_conversions", f"{stem}_gradients")
        for stem in ("bezier", "bezier_extra", "bezier_gradients"):
            yield from self.bezier(stem)
        yield from self.elementwise("binomial", "binomial", "binomial_extra", "binomial_gradients")
        yield from self.logsumexp("logsumexp", "logsumexp", None)
        yield from self.logsumexp("grad_logsumexp", "logsumexp_gradients", "index")
        yield from self.bernstein("bernstein", "prob", "bernstein", "bernstein_extra")
        yield from self.bernstein("bernstein-log", "log_prob", "log_bernstein")
