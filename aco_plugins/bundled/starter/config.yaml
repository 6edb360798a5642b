# The studies that `snakemake --cores all` runs. Paths are relative to where it is typed.
studies:
  - example.yaml
