"""Stored runs: Parquet files that are written once and never changed."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aco_plugins.errors import AcoError
from aco_plugins.files import replacing
from aco_plugins.store.layout import RUNS

FORMAT = 1
SCHEMA = pa.schema(
    {
        "key": pa.string(),
        "request": pa.string(),
        "settings": pa.string(),  # JSON
        "seed": pa.int64(),
        "instance": pa.string(),
        "value": pa.float64(),
        "solution": pa.list_(pa.int32()),
        "evaluations": pa.int64(),
        "iterations": pa.int64(),
        "seconds": pa.float64(),
        "trace_evaluations": pa.list_(pa.int64()),
        "trace_values": pa.list_(pa.float64()),
        "entropy_evaluations": pa.list_(pa.int64()),
        "entropy_values": pa.list_(pa.float64()),
        "details": pa.string(),  # JSON
        "code": pa.string(),
        "versions": pa.string(),  # JSON
        "host": pa.string(),
        "finished": pa.float64(),  # Unix time
    },
    metadata={"aco_plugins_format": str(FORMAT)},
)


def write_shard(path: Path, runs: Sequence[dict[str, Any]] | pa.Table) -> None:
    table = runs if isinstance(runs, pa.Table) else pa.Table.from_pylist(runs, SCHEMA)
    with replacing(path) as draft:
        pq.write_table(table, draft, compression="zstd", write_page_checksum=True)


def read_shard(path: Path, columns: list[str] | None = None) -> pa.Table | None:
    """The runs in a shard, or None if it is damaged."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = int((file.schema_arrow.metadata or {}).get(b"aco_plugins_format", 0))
            table = file.read(columns, use_threads=False) if version == FORMAT else None
    except (pa.ArrowException, OSError, ValueError) as error:
        if getattr(error, "errno", None):  # the system's trouble, not the file's
            raise
        return None
    if version > FORMAT:
        raise AcoError(
            f"{path} has format {version}, from a newer aco-plugins. Upgrade to read it."
        )
    return table


def shard_files(folder: Path = RUNS, prefix: str = "") -> list[Path]:
    return sorted(folder.glob(f"{prefix}*.parquet"))


def stored(column: str = "key", prefix: str = "") -> set[str]:
    """The keys, or the requests, of all runs that can be read."""
    found: set[str] = set()
    for path in shard_files(prefix=prefix):
        if table := read_shard(path, [column]):
            found.update(table[column].to_pylist())
    return found


def find_runs(column: str, wanted: Collection[str]) -> Iterator[pa.Table]:
    """The stored runs with these keys or requests, shard by shard."""
    for path in shard_files():
        listed = read_shard(path, [column])
        rows = [value in wanted for value in listed[column].to_pylist()] if listed else []
        if not any(rows):
            continue
        if table := read_shard(path):
            yield table.filter(rows)
        else:  # its keys read, so only a new name makes the next plan redo it
            path.rename(path.with_suffix(".damaged"))
