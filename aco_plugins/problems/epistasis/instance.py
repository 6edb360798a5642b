"""Genotypes of cases and controls, packed into bits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aco_plugins.api import AcoError, Floats, Instance, Integers, Outcome, machine_code
from aco_plugins.problems.epistasis.statistics import Table, new_table, score_singles

BLOCK = 4096  # SNPs at a time


@dataclass(frozen=True, eq=False)
class Genotypes(Instance):
    """Build one with `from_calls`. SNPs keep their numbers in the file, filtered or not."""

    bits: NDArray[np.uint64]
    case_words: int
    names: NDArray[np.str_]
    chromosomes: NDArray[np.str_]
    positions: Integers
    usable: Integers
    """The SNPs that pass the frequency filter."""
    order: int = 2
    planted: Integers | None = None

    @classmethod
    def from_calls(
        cls, calls: ArrayLike, is_case: ArrayLike, order: int = 2, min_maf: float = 0.01
    ) -> "Genotypes":
        """From a row of 0, 1, 2 or NaN for each person, and whether each is a case."""
        table, cases = np.asarray(calls, np.float32), np.asarray(is_case)
        if table.ndim != 2 or cases.shape != table.shape[:1] or not np.isin(cases, (0, 1)).all():
            raise AcoError(
                "calls must have a row for each person, and is_case a yes or no for each."
            )
        for person, snp in np.argwhere(~(np.isin(table, (0, 1, 2)) | np.isnan(table)))[:1]:
            raise AcoError(f"calls[{person}, {snp}] is {table[person, snp]:g}, not 0, 1, 2 or NaN.")
        bits, case_words = pack(
            [np.nan_to_num(table, nan=-1).T], table.shape[1], cases == 1, cases == 0
        )
        return assemble(bits, case_words, order, min_maf)

    def table(self, order: int | None = None) -> Table:
        return new_table(self.bits, self.case_words, order or self.order)

    @cached_property
    def singles(self) -> Floats:
        """-log10 p of each usable SNP on its own."""
        arguments = self.table(1), self.usable, np.empty(self.usable.size)
        machine_code(score_singles, arguments)(*arguments)
        return arguments[2]

    def draw(self, axes: Any, outcome: Outcome) -> bool:
        """Pheromone along the genome, or each SNP's own evidence if no ant laid any."""
        names, firsts, which = np.unique(
            self.chromosomes[self.usable], return_index=True, return_inverse=True
        )
        positions, x, start = self.positions[self.usable], np.empty(self.usable.size), 0.0
        laid, middles = np.ptp(outcome.levels) > 0, []
        share = outcome.pheromone_shares() * self.usable.size if laid else self.singles
        measure = "pheromone ÷ its mean" if laid else "-log10 p of each SNP (no pheromone was laid)"
        for turn, chromosome in enumerate(np.argsort(firsts)):
            own = which == chromosome
            x[own] = start + positions[own] - positions[own].min()
            start = x[own].max() + 1
            middles.append((x[own].mean(), names[chromosome]))
            axes.plot(
                x[own],
                share[own],
                ".",
                color=("#0072B2", "#56B4E9")[turn % 2],
                ms=3,
                rasterized=True,
            )
        best = np.searchsorted(self.usable, outcome.solution)
        label = " + ".join(self.names[outcome.solution])
        axes.plot(x[best], share[best], "o", color="#D55E00", fillstyle="none", ms=9, label=label)
        axes.set(xlabel="position", ylabel=measure)
        if len(middles) > 1:
            axes.set_xticks(*zip(*middles, strict=True), size=7)
            axes.set_xlabel("chromosome")
        axes.legend(title="best set", loc="lower center", bbox_to_anchor=(0.5, 1))
        return True


def pack(
    blocks: Iterable[NDArray[Any]], snps: int, cases: NDArray[np.bool_], controls: NDArray[np.bool_]
) -> tuple[NDArray[np.uint64], int]:
    """Bits and the cases' words, from blocks with a row for each SNP. Below 0 is missing."""
    if not (cases.any() and controls.any()):
        raise AcoError(f"it has {cases.sum()} cases and {controls.sum()} controls, and needs both.")
    case_words, at = words_for(cases.sum()), 0
    bits = np.zeros((snps, 2, case_words + words_for(controls.sum())), np.uint64)
    octets = bits.view(np.uint8)
    for block in blocks:
        for people, first in ((cases, 0), (controls, 8 * case_words)):
            calls = block.compress(people, axis=1)
            for plane, holds in enumerate(((calls == 0) | (calls == 1), calls > 0)):
                packed = np.packbits(holds, axis=1, bitorder="little")
                octets[at : at + len(block), plane, first : first + packed.shape[1]] = packed
        at += len(block)
    return bits, case_words


def words_for(people: Any) -> int:
    return -(-int(people) // 64)


def assemble(
    bits: NDArray[np.uint64], case_words: int, order: int, min_maf: float, **labels: Any
) -> Genotypes:
    """Apply the frequency filter, and name whatever has no label."""
    snps, frequencies = len(bits), []
    for first in range(0, snps, BLOCK):
        low, high = bits[first : first + BLOCK].transpose(1, 0, 2)
        called, carriers, double = (
            np.bitwise_count(x).sum(axis=1) for x in (low | high, high, high & ~low)
        )
        frequencies.append((carriers + double) / np.maximum(2 * called, 1))
    frequency = np.concatenate([[], *frequencies])
    minor = np.minimum(frequency, 1 - frequency)
    usable = np.flatnonzero((minor > 0) & (minor >= min_maf - 1e-12)).astype(np.int32)
    if usable.size < order:
        raise AcoError(
            f"only {usable.size} of its {snps:,} SNPs pass min_maf, and it takes {order}."
        )
    if "names" not in labels:
        labels["names"] = np.strings.add("snp", np.arange(snps).astype(f"U{len(str(snps))}"))
    labels = {"chromosomes": np.full(snps, ""), "positions": np.arange(snps)} | labels
    return Genotypes(bits, case_words, usable=usable, order=order, **labels)
