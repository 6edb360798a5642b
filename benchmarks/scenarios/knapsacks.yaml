title: Knapsacks of 250 items and 10 constraints, with local search
design: {kind: racing, runs: 1000}
optimum_seconds: 0
settings:
  problem: multi_knapsack
  instance: random
  items: 250
  constraints: 10
  local_search: item_swap
  evaluations: 150
factors:
  instance_seed: {low: 1, high: 40}
  update: [ant_system, elitist, rank_based, max_min, ant_colony_system]
  selection: [roulette, pseudo_random]
  alpha: {low: 0, high: 5}
  beta: {low: 0, high: 30}
  evaporation: {low: 0.01, high: 1}
  ants: {low: 1, high: 50, scale: log}
  q0: {low: 0, high: 1}
  ranks: {low: 1, high: 50}
  elite_ants: {low: 1, high: 100}
held_out:
  instance_seed: {low: 101, high: 120}
