"""The Snakemake workflow: plans the jobs that are stale, and holds the rules and their steps."""
