"""Finds and deletes what no study's results use."""

import json
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from aco_plugins.errors import AcoError
from aco_plugins.files import PARTIAL
from aco_plugins.store.layout import INSTANCES, PARTS, RESULTS, RUNS, WANTED
from aco_plugins.store.shards import read_shard, shard_files, write_shard


class Unused(NamedTuple):
    runs: Counter[str]
    """How many of each problem, instance and solver."""
    keep: dict[Path, list[bool]]
    """For each shard with unused runs, which of its rows stay."""
    files: list[Path]


def survey() -> Unused:
    used, instances = _used_keys(), set()
    unused = Unused(Counter(), {}, [*RUNS.glob("*.damaged"), *RESULTS.rglob(f".*{PARTIAL}")])
    for path in shard_files():
        table = read_shard(path, ["key", "instance", "settings"])
        if table is None:
            unused.files.append(path)
            continue
        keep = [key in used for key in table["key"].to_pylist()]
        instances.update(table["instance"].filter(keep).to_pylist())
        if not all(keep):
            unused.keep[path] = keep
            texts = Counter(table["settings"].filter([not kept for kept in keep]).to_pylist())
            for text, count in texts.items():
                unused.runs[_kind(json.loads(text))] += count
    unused.files.extend(folder for folder in INSTANCES.glob("*") if folder.name not in instances)
    return unused


def delete(unused: Unused) -> None:
    for path, keep in unused.keep.items():
        if not any(keep):
            path.unlink()
        elif table := read_shard(path):
            write_shard(path, table.filter(keep))
    for path in unused.files:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _used_keys() -> set[str]:
    """The runs in any study's results, and those that an unfinished study is waiting to use."""
    used = set()
    for listing in RESULTS.glob(f"*/{PARTS}/*{WANTED}"):
        used.update(listing.read_text().split())
    for table in RESULTS.glob("*/runs.parquet"):
        try:
            used.update(pq.read_table(table, columns=["run"])["run"].to_pylist())
        except pa.ArrowException:
            raise AcoError(
                f"{table} is damaged, so its runs are unknown. Run snakemake first."
            ) from None
    return used


def _kind(settings: dict[str, object]) -> str:
    names = ("program", "problem", "instance", "selection", "update")
    return ", ".join(str(settings[name]) for name in names if name in settings)
