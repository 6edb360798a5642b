"""The best distinct sets of a run, and how they are reported."""

import math
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from aco_plugins.api import Floats, Integers, called, compiled, variables
from aco_plugins.problems.epistasis.instance import Genotypes
from aco_plugins.problems.epistasis.statistics import Table, evidence


@compiled
class Hits(NamedTuple):
    sets: Integers
    scores: Floats
    per_snp: int
    now: Any

    def consider(self, snps: Integers, score: float) -> None:
        if score > self.now.least:
            self._admit(snps, score)

    @called
    def _admit(self, snps: Integers, score: float) -> None:
        """It replaces the worst set, or the worst of a SNP that has its fill of sets."""
        leaving = -1
        for snp in snps:
            holders, worst = 0, -1
            for row in range(self.scores.size):
                if snp in self.sets[row]:
                    if self._holds_all(row, snps):
                        return
                    holders += 1
                    worst = row if worst < 0 or self.scores[row] < self.scores[worst] else worst
            if holders >= self.per_snp and (
                leaving < 0 or self.scores[worst] < self.scores[leaving]
            ):
                leaving = worst
        leaving = leaving if leaving >= 0 else int(self.scores.argmin())
        if score > self.scores[leaving]:
            for at, snp in enumerate(snps):
                self.sets[leaving, at] = snp
            self.scores[leaving] = score
            self.now.least = self.scores[self.scores.argmin()]

    def _holds_all(self, row: int, snps: Integers) -> bool:
        found = 0
        for snp in snps:
            found += snp in self.sets[row]
        return found == snps.size


def no_hits(count: int, order: int, per_snp: int) -> Hits:
    return Hits(
        np.full((count, order), -1, np.int32), np.full(count, -1.0), per_snp, variables(least=-1.0)
    )


def report(hits: Hits, instance: Genotypes, interaction: bool) -> dict[str, list[dict[str, Any]]]:
    """A ranked table of the sets, and their genotype tables."""
    order, table = instance.order, instance.table()
    possible = math.log10(math.comb(instance.usable.size, order))
    ranked, genotypes = [], []
    for rank, row in enumerate(
        np.argsort(-hits.scores, kind="stable")[: (hits.scores >= 0).sum()], 1
    ):
        snps = np.sort(hits.sets[row])
        table.fill(snps)
        statistic, freedom = table.deviance(order) if interaction else table.association()
        score, beyond = evidence(statistic, freedom), _cautious_evidence(table, order)
        cautious = beyond if interaction else _cautious_evidence(table, 0)
        labels = {
            f"{label}{at}": values[snp].item()
            for at, snp in enumerate(snps, 1)
            for label, values in _labels(instance).items()
        }
        numbers = {
            "statistic": float(statistic),
            "df": int(freedom),
            "p": 10.0**-score,
            "p_corrected": 10.0 ** min(possible - cautious, 0),
            "p_interaction_corrected": 10.0 ** min(possible - beyond, 0),
        }
        ranked.append({"rank": rank} | labels | numbers)
        for calls, (cases, controls) in zip(
            product("012", repeat=order), table.counts.T, strict=True
        ):
            genotypes.append(
                {
                    "rank": rank,
                    "genotype": " ".join(calls),
                    "cases": int(cases),
                    "controls": int(controls),
                }
            )
    return {"hits": ranked, "genotypes": genotypes}


def _cautious_evidence(table: Table, main_effects: int) -> float:
    """In sparse cells either of the two usual statistics can overstate it, so take the lesser."""
    deviance, freedom = table.deviance(main_effects)
    return evidence(min(deviance, table.misfit()), freedom)


def _labels(instance: Genotypes) -> dict[str, Any]:
    mapped = {"chromosome": instance.chromosomes} if instance.chromosomes[0] else {}
    return {"snp": instance.names} | mapped | {"position": instance.positions}
