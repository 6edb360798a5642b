"""What one step of a study leaves for the next: its runs with their traces, and tables."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from aco_plugins.analysis.columns import LIST_COLUMNS, NAMES_AN_INSTANCE
from aco_plugins.analysis.data import Data, Traces, blank_idle, with_shared_seeds
from aco_plugins.analysis.raced import Raced
from aco_plugins.files import replacing
from aco_plugins.store import PARTS


def save_data(
    folder: Path, runs: pd.DataFrame, stored: pa.Table, shape: dict[str, Any], race: Raced | None
) -> None:
    """runs.parquet: the columns of runs.csv, and each run's solution and traces."""
    table = pa.Table.from_pandas(runs, preserve_index=False)
    for name in LIST_COLUMNS:
        table = table.append_column(name, stored[name])
    about = {"shape": json.dumps(shape | ({"race": race._asdict()} if race else {}))}
    with replacing(folder / "runs.parquet") as draft:
        pq.write_table(table.replace_schema_metadata(about), draft, compression="zstd")


def load_runs(folder: Path) -> pd.DataFrame:
    """The table of runs.csv, in which no label can be mistaken for a number or a blank."""
    with pq.ParquetFile(folder / "runs.parquet") as file:
        table = file.read([name for name in file.schema_arrow.names if name not in LIST_COLUMNS])
    blank = [name for name in table.column_names if table[name].null_count == len(table)]
    return table.to_pandas().astype(dict.fromkeys(blank, float))


def load_traces(folder: Path) -> Traces:
    with pq.ParquetFile(folder / "runs.parquet") as file:
        table = file.read(["trace_evaluations", "trace_values", "trace_seconds"])
    counts, values, *timed = (column.combine_chunks() for column in table.columns)
    starts, seconds = counts.offsets.to_numpy(), np.full(len(values.values), np.nan)
    for lists in timed:  # 0.2.0 wrote no such column, and its runs have none in a later table
        known = np.repeat(lists.is_valid().to_numpy(zero_copy_only=False), np.diff(starts))
        seconds[known] = lists.flatten().to_numpy()
    return Traces(starts, counts.values.to_numpy(), values.values.to_numpy(), seconds)


def load_data(folder: Path) -> Data:
    schema, traces = pq.read_schema(folder / "runs.parquet"), load_traces(folder)
    shape = json.loads(schema.metadata[b"shape"])
    whole = [name for name in shape["levels"] if schema.field(name).type == pa.int64()]
    # With blanks, whole numbers would turn into floats.
    runs = load_runs(folder).astype(dict.fromkeys(whole, "Int64"))
    levels = {
        name: listed if pd.api.types.is_numeric_dtype(runs[name]) else list(map(str, listed))
        for name, listed in shape["levels"].items()
    }
    data = Data(
        runs=blank_idle(runs, list(levels)),
        factors=list(levels),
        levels=levels,
        instance_factors=shape["instance_factors"],
        samples=shape.get("samples", list(NAMES_AN_INSTANCE & levels.keys())),  # 0.2.0 has none
        maximise=shape["maximise"],
        paired=shape["paired"],
        model=shape["model"],
        traces=traces if traces.values.size else None,
        race=Raced(**shape["race"]) if "race" in shape else None,
    )
    return with_shared_seeds(data)


def save_tables(folder: Path, job: str, tables: Mapping[str, pd.DataFrame]) -> list[Path]:
    """Keep the tables from which an analysis drew its figures."""
    paths = [folder / PARTS / job / f"{name}.parquet" for name in tables]
    for path, table in zip(paths, tables.values(), strict=True):
        with replacing(path) as draft:
            mixed = table.select_dtypes(object, exclude="str").columns
            table.astype(dict.fromkeys(mixed, "str")).to_parquet(draft)
    return paths


def load_tables(folder: Path, job: str) -> dict[str, pd.DataFrame]:
    return {path.stem: pd.read_parquet(path) for path in (folder / PARTS / job).glob("*.parquet")}
