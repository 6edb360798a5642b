# The studies that `snakemake --cores all` runs. Paths are relative to where it is typed.
studies:
  - config/studies/sortcap.yaml
  - config/studies/tournament.yaml
  - config/studies/monte-carlo.yaml
  - config/studies/timing.yaml
