"""Judges the winner of a race on runs that had no part in choosing it, and explains it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from aco_plugins.analysis.columns import RACING, WINNER
from aco_plugins.analysis.data import LEAST_INSTANCES, Data
from aco_plugins.analysis.findings import Findings, Table
from aco_plugins.analysis.intervals import LEVEL, mean_intervals
from aco_plugins.analysis.phrases import counted, listing, number, p_value, point
from aco_plugins.analysis.raced import Raced
from aco_plugins.analysis.significance import contrast, holm
from aco_plugins.analysis.specs import Race
from aco_plugins.errors import AcoError

NAMES = {
    WINNER: "the winner",
    "defaults": "the defaults",
    "recommended": "the recommended settings",
}
SLOWER, SLOWER_BY = 2, 0.001  # times, and seconds, from which a difference in time is pointed out


def analyse(spec: Race, data: Data) -> Findings:
    if (race := data.race) is None:
        raise AcoError("the study's design is not racing.")
    found = Findings("The winner of the race")
    found.sentences = [f"The winner is {point(next(iter(race.survivors.values())))}."]
    if race.failures:
        found.cautions = list(_of_failures(race))
    if failed := sum(each["candidate"] == WINNER for each in race.failures):
        runs = failed + (data.runs["candidate"] == WINNER).sum()
        found.sentences.append(
            f"After the race, it failed in {failed:,} of {counted(runs, 'run')}."
        )
    if (data.runs["phase"] == "held_out").any():
        _judge(found, race, Judged(spec, data))
    ranked = sorted(race.importance.items(), key=lambda pair: -pair[1])
    importance = pd.DataFrame(ranked, columns=["setting", "importance"])
    shares = [f"{name} ({index:.0%})" for name, index in ranked[:3] if index >= 0.05]
    if shares and len(ranked) > 1:
        found.sentences.append(f"Across the whole space, what matters most is {listing(shares)}.")
    caption = "The share of the model's variance over the space in which each setting has a part."
    found.tables["importance"] = Table(importance, caption, "folded")
    caption = "The best candidates by the model, from the winner down, and their runs in the race."
    found.tables["survivors"] = Table(_survivors(race, data.runs), caption, "folded")
    found.tables["failures"] = Table(pd.DataFrame(race.failures), "The runs that failed.")
    return found


class Judged:
    """The runs that were made after the race."""

    def __init__(self, spec: Race, data: Data) -> None:
        data, self.response, self.cautions = data.select(spec)
        self.runs = data.runs[~data.runs["phase"].isin(RACING)]
        self.sign = -1 if data.more_is_better(self.response, spec.goal) else 1
        self.instances = self.runs["instance_id"].nunique()
        self.unit = ["instance_id" if self.instances >= LEAST_INSTANCES else "seed"]

    def of(self, candidate: str) -> pd.DataFrame:
        return self.runs[self.runs["candidate"] == candidate]

    def shared(self, candidates: list[str]) -> pd.DataFrame:
        """Their runs on the instances and seeds on which all that have runs succeeded."""
        runs = self.runs[self.runs["candidate"].isin(candidates)]
        present = runs.groupby(["instance_id", "seed"])["candidate"].transform("nunique")
        return runs[present == runs["candidate"].nunique()]

    def means(self, runs: pd.DataFrame, candidates: list[str]) -> pd.DataFrame:
        """A row for each candidate, which is blank if it has no runs."""
        if runs.empty:
            return pd.DataFrame(np.nan, candidates, ["runs", self.response, "low", "high"])
        means = mean_intervals(runs, self.response, ["candidate"], self.unit)
        return means.rename(columns={"mean": self.response, "n": "runs"}).reindex(candidates)

    def shown(self, value: float) -> str:
        return f"{number(100 * value)}%" if self.response == "gap" else number(value, 6)


def _judge(found: Findings, race: Raced, judged: Judged) -> None:
    found.cautions += judged.cautions
    table, response = _held_out(judged), judged.response
    own, *rivals = table.to_dict("records")
    if count := judged.of(WINNER)["instance_id"].nunique():
        unseen = counted(count, "unseen instance")
        place = unseen if race.unseen else "fresh seeds of the training instances"
        mean, low, high = (judged.shown(own[name]) for name in (response, "low", "high"))
        interval = f" ({low} to {high})" if pd.notna(own["low"]) else ""
        found.sentences.append(f"On {place}, its mean {response} is {mean}{interval}.")
        found.sentences += [_against(judged, own, rival) for rival in rivals]
    over = "instances" if judged.unit == ["instance_id"] else "seeds"
    found.tables["held_out"] = Table(
        table,
        f"Mean {response} on runs that the race did not see, with 95% intervals over {over}. "
        "The difference is the winner's less the rival's, and p allows for the number of rivals.",
    )
    if not race.unseen or judged.instances < LEAST_INSTANCES:
        found.cautions.append(
            f"The verdict speaks only for these instances. Give `held_out` at least "
            f"{LEAST_INSTANCES} others, to see how the winner carries over."
        )
    if len(race.path) > 1:
        path = _along(judged, race.path, "change")
        path["gain"] = -judged.sign * path[response].diff() + 0  # or a gain of none would be -0
        caption = "From the start to the winner, one change at a time, on common seeds."
        found.tables["ablation"] = Table(path, caption, "folded")
        found.sentences += _largest_gain(judged, path)
    if len(race.leaders) > 1:
        progress = _along(judged, [(name, runs) for runs, name in race.leaders], "raced")
        caption = "The leader after so many runs of the race, on runs that the race did not see."
        found.tables["progress"] = Table(progress, caption, "folded")


def _held_out(judged: Judged) -> pd.DataFrame:
    runs = judged.runs[judged.runs["phase"] == "held_out"]
    names = list(dict.fromkeys([WINNER, *runs["candidate"]]))
    table = judged.means(runs, names)
    table["seconds"] = runs.groupby("candidate")["seconds"].mean()
    for rival in names[1:]:
        both = dict(list(judged.shared([WINNER, rival]).groupby("candidate")))
        if len(both) == 2:
            lead = contrast(both[WINNER], both[rival], judged.response, judged.unit)
            columns = ["difference", "difference_low", "difference_high", "p"]
            table.loc[rival, columns] = lead[2:]
    if "p" in table:
        table["p"] = holm(table["p"])
    return table.rename_axis("settings").reset_index()


def _against(judged: Judged, own: dict[str, Any], rival: dict[str, Any]) -> str:
    name, p = _named(rival["settings"]), rival.get("p", np.nan)
    if set(judged.of(WINNER)["run"]) == set(judged.of(rival["settings"])["run"]):
        return f"It is the same as {name}."
    both = judged.shared([WINNER, rival["settings"]])
    if both.empty:
        return f"It cannot be compared with {name}, since they never both succeed."
    means = both.groupby("candidate")[judged.response].mean().map(judged.shown)
    lead, shown = "It is", means[rival["settings"]]
    if len(both) < own["runs"] + rival["runs"]:
        lead = f"In the {counted(len(both) // 2, 'run')} where both succeed, it is"
        shown = f"{means[WINNER]} against {shown}"
    if pd.isna(p):
        return f"There are too few runs to test it against {name} ({shown})."
    relation = "better than" if judged.sign * rival["difference"] < 0 else "worse than"
    relation = relation if p <= LEVEL else "not clearly different from"
    sentence = f"{lead} {relation} {name} ({shown}, {p_value(p)})."
    quick, slow = sorted([own["seconds"], rival["seconds"]])
    if slow > SLOWER * quick and slow > quick + SLOWER_BY:
        times = f"{number(own['seconds'], 2)} s against {number(rival['seconds'], 2)} s"
        return f"{sentence} The winner's runs take {times}."
    return sentence


def _named(candidate: str) -> str:
    return NAMES.get(candidate, f"'{candidate}'")


def _along(judged: Judged, steps: list[tuple[str, Any]], label: str) -> pd.DataFrame:
    names = [name for name, _ in steps]
    table = judged.means(judged.shared(names), names).rename_axis("candidate").reset_index()
    table.insert(0, label, [what or name for name, what in steps])
    return table


def _largest_gain(judged: Judged, path: pd.DataFrame) -> list[str]:
    if len(path) < 3 or not path["gain"].max() > 0:
        return []
    at, start = path["gain"].idxmax(), path["candidate"].iloc[0]
    before, after = map(judged.shown, path.loc[[at - 1, at], judged.response])
    return [
        f"Of the {len(path) - 1} changes from {_named(start)}, "
        f"{path.loc[at, 'change']} gains most: from {before} to {after}."
    ]


def _survivors(race: Raced, runs: pd.DataFrame) -> pd.DataFrame:
    counts = runs.loc[runs["phase"].isin(RACING), "candidate"].value_counts()
    rows = [
        [name, counts.get(name, 0), *map(values.get, race.ranges)]
        for name, values in race.survivors.items()
    ]
    table = pd.DataFrame(rows, columns=["candidate", "runs", *race.ranges])
    return table.dropna(axis=1, how="all")


def _of_failures(race: Raced) -> Iterator[str]:
    failures = pd.DataFrame(race.failures)
    if len(lost := failures[failures["phase"].isin(RACING)]):
        yield (
            f"{len(lost):,} of the race's {race.runs:,} runs failed, and their candidates lost "
            f"unless all failed alike. The first: {lost['reason'].iloc[0]}"
        )
    later = failures[failures["phase"] == "held_out"].groupby("candidate", sort=False)
    for name, runs in later:
        yield (
            f"After the race, {len(runs):,} of the runs of {_named(name)} failed, and count in no "
            f"mean. The first: {runs['reason'].iloc[0]}"
        )
