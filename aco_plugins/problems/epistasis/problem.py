"""How an ant chooses SNPs."""

import math
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from aco_plugins.api import (
    Buffer,
    Context,
    EngineSettings,
    Fraction,
    Integers,
    Problem,
    Random,
    Space,
    compiled,
    variables,
)
from aco_plugins.problems.epistasis.files import GenotypeFile
from aco_plugins.problems.epistasis.hits import Hits, no_hits, report
from aco_plugins.problems.epistasis.instance import Genotypes
from aco_plugins.problems.epistasis.planted import Planted
from aco_plugins.problems.epistasis.scouts import Bans, Sweep, new_bans
from aco_plugins.problems.epistasis.statistics import Table, evidence

FASTEST = 2e7  # sets a second, on the smallest data and the best machines


class Epistasis(Problem):
    """The SNPs that together best separate cases from controls. The value is -log10 p.

    Pheromone lies on SNPs, and η is 1 + a SNP's own -log10 p.
    """

    name = "epistasis"
    maximise = True
    pooled = True
    instance_type = Genotypes
    generators = (Planted,)
    reader = GenotypeFile
    responses = (
        "snps_searched",
        "snps_swept",
        "snps_banned",
        "searched_at_most",
        "significant",
        "detected",
    )
    recommended: ClassVar = {
        "ants": 200,
        "alpha": 0.1,
        "beta": 8,
        "evaporation": 0.001,
        "initial_pheromone": 100,
        "sweep": 0.8,
        "seconds": 40,
    }

    test: Literal["association", "interaction"] = "association"
    """Pearson's chi-squared on the genotype table, or only what main effects do not explain."""
    ban_every: int = Field(1000, ge=0)
    """Iterations until the SNP with most pheromone is paired with all and banned. 0 never does."""
    sweep: Fraction = Field(0.0, ge=0, le=1)
    """The share of ants that go through all sets of the best single SNPs, strongest first."""
    exhaustive: bool = True
    """Where the budget covers every set, try each once and stop."""
    hits: int = Field(20, ge=1, le=10_000)
    """How many sets to report."""
    hits_per_snp: int = Field(5, ge=1)
    """How many of them one SNP may be in, so that a strong one does not fill the table."""

    def space(self, instance: Genotypes) -> Space:
        return Space(1 + instance.singles, instance.order)

    def enough(self, instance: Genotypes, engine: EngineSettings) -> int | None:
        sets = math.comb(instance.usable.size, instance.order)
        budget = min(engine.evaluation_limit(), FASTEST * (engine.seconds or math.inf))
        return sets if self.exhaustive and sets <= budget and not engine.patience else None

    def state(self, instance: Genotypes, run: Context) -> "Choosing":
        share = 1 if self.enough(instance, run.engine) else self.sweep
        by_strength = instance.usable[np.argsort(-instance.singles, kind="stable")]
        component = np.zeros(len(instance.bits), np.int32)
        component[instance.usable] = np.arange(instance.usable.size)
        return Choosing(
            instance.table(),
            instance.order,
            self.test == "interaction",
            component,
            sweepers=round(share * run.engine.ants),
            sweep=Sweep(by_strength, np.arange(instance.order)),
            bans=new_bans(
                instance.usable, run.trails, self.ban_every * (instance.order == 2 and share < 1)
            ),
            hits=no_hits(self.hits, instance.order, self.hits_per_snp),
            now=variables(tried=0),
        )

    def details(self, instance: Genotypes, state: "Choosing") -> dict[str, Any]:
        tables = report(state.hits, instance, state.interaction)
        sets, swept = math.comb(instance.usable.size, instance.order), int(state.sweep.complete())
        facts = {
            "snps_searched": int(instance.usable.size),
            "snps_swept": swept * (swept >= instance.order),
            "snps_banned": int(state.bans.now.count),
            "searched_at_most": min(1.0, int(state.now.tried) / sets),
            "significant": sum(hit["p_corrected"] < 0.05 for hit in tables["hits"]),
        }
        if instance.planted is not None:
            best = state.hits.sets[state.hits.scores.argmax()]
            facts["detected"] = int(sorted(best) == list(instance.planted))
        return facts | tables


@compiled
class Choosing(NamedTuple):
    """An ant lists its SNPs in rising order. A scout's are not, and so it leaves no trail."""

    table: Table
    order: int
    interaction: bool
    component: Integers  # of each SNP
    sweepers: int
    sweep: Sweep
    bans: Bans
    hits: Hits
    now: Any

    def begin(self, ant: int, solution: Buffer, rng: Random) -> None:
        if ant == 0:
            self.bans.next_iteration()
        swept = ant < self.sweepers and self.sweep.send(solution)
        if swept or (self.now.tried % 2 == 0 and self.bans.send(solution)):
            snps = solution.items()
            snps[0], snps[1] = max(snps[0], snps[1]), min(snps[0], snps[1])

    def finished(self, solution: Buffer) -> bool:
        return solution.size() == self.order

    def take(self, component: int, solution: Buffer) -> None:
        if not self.bans.banned[component]:
            solution.append(self.bans.usable[component])
            snps = solution.items()
            for at in range(snps.size - 1, 0, -1):
                snps[at - 1], snps[at] = min(snps[at - 1], snps[at]), max(snps[at - 1], snps[at])

    def mark(self, solution: Integers, trail: Buffer) -> None:
        if solution[0] < solution[1]:
            for snp in solution:
                if not self.bans.banned[self.component[snp]]:
                    trail.append(self.component[snp])

    def evaluate(self, solution: Integers) -> float:
        self.now.tried += 1
        self.table.fill(solution)
        statistic, freedom = (
            self.table.deviance(self.order) if self.interaction else self.table.association()
        )
        score = evidence(statistic, freedom)
        self.hits.consider(solution, score)
        return score
