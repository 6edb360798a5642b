title: "Tuning the recommended settings: knapsack"
preset: recommended
design: {kind: racing, runs: 300, detail_runs: 0}
settings: {problem: knapsack, seconds: 0.1, instance: random}
factors:
  instance_seed: {low: 1, high: 6}
  case:
    strong: {items: 5000, correlation: strong, largest: 1e6, capacity: 1e8}
    weak: {items: 20000, correlation: weak, largest: 1e6, capacity: 1e9}
    free: {items: 100000, largest: 1e4, capacity: 1e6}
  tournament_size: [2%, 10%, 25%, 50%, 100%]
  alpha: {low: 0, high: 2}
  evaporation: {low: 0.01, high: 1, scale: log}
  ants: {low: 1, high: 50, scale: log}
  fill: [first_misfit, complete]
held_out:
  instance_seed: {low: 101, high: 107}
