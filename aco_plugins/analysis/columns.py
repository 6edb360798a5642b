"""The columns of runs.csv that are results, not settings."""

LEADING = ("replicate", "seed", "value", "optimum", "gap", "evaluations", "seconds")
TRAILING = (
    "iterations",
    "evaluations_to_best",
    "entropy",
    "greedy",
    "optimum_status",
    "beats_optimum",
    "idle",
    "instance_id",
    "host",
    "run",
)
RESULT_COLUMNS = frozenset((*LEADING, *TRAILING))
RACE_COLUMNS = ("phase", "round", "candidate")
RACING = ("search", "final")  # the phases that its budget pays for, on the training instances
WINNER = "winner"  # its candidate, in the runs after the race
NAMES_AN_INSTANCE = frozenset(("instance", "instance_seed", "index"))
# runs.parquet has these as well.
LIST_COLUMNS = (
    "solution",
    "trace_evaluations",
    "trace_values",
    "trace_seconds",
    "entropy_evaluations",
    "entropy_values",
    "details",
)
