title: "Tune: which values are best?"
design: {kind: racing, runs: 300}
settings:
  problem: knapsack
  instance: random
  items: 500
  evaluations: 2000
factors:
  instance_seed: {low: 101, high: 110}
  update: [ant_system, rank_based, max_min]
  alpha: {low: 0.5, high: 3}
  beta: {low: 0, high: 5}
  evaporation: {low: 0.02, high: 0.9}
  ants: {low: 5, high: 200, scale: log}
  ranks: {low: 2, high: 20}              # only rank_based reads it
held_out:
  instance_seed: {low: 111, high: 120}
