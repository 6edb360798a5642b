title: Covers of 200 rows by 1,000 columns
design: {kind: racing, runs: 1000}
optimum_seconds: 0
settings: {problem: set_cover, instance: random, rows: 200, columns: 1000, evaluations: 400}
factors:
  instance_seed: {low: 1, high: 40}
  update: [ant_system, elitist, rank_based, max_min, best_worst, population]
  selection: [roulette, pseudo_random]
  start: [distributed, concentrated]
  alpha: {low: 0, high: 5}
  beta: {low: 0, high: 10}
  evaporation: {low: 0.01, high: 1, scale: log}
  ants: {low: 2, high: 100, scale: log}
  q0: {low: 0, high: 1}
  ranks: {low: 1, high: 50}
  elite_ants: {low: 1, high: 100}
  p_best: {low: 0.001, high: 0.9, scale: log}
  mutation: {low: 0, high: 1}
  population_size: {low: 1, high: 30}
held_out:
  instance_seed: {low: 101, high: 120}
