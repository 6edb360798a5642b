# Both papers at their published size, with the side studies. Runs already stored are reused.
studies:
  - config/studies/sortcap.yaml
  - config/studies/sortcap-equal-work.yaml
  - config/studies/sortcap-initial-pheromone.yaml
  - {file: config/studies/tournament.yaml, replicates: 50}
  - {file: config/studies/monte-carlo.yaml, replicates: 50}
  - config/studies/timing.yaml
  - config/studies/tournament-counts.yaml
  - config/studies/tournament-instances.yaml
  - config/studies/tournament-budget.yaml
