title: "Tuning the recommended settings: multi-knapsack"
preset: recommended
design: {kind: racing, runs: 400, detail_runs: 0}
settings: {problem: multi_knapsack, seconds: 0.3, instance: random}
factors:
  instance_seed: {low: 1, high: 5}
  case:
    tight: {tightness: 0.25}
    half: {tightness: 0.5}
    loose: {tightness: 0.75}
    larger: {items: 250, constraints: 10}
  alpha: {low: 0.25, high: 3}
  beta: {low: 2, high: 40, scale: log}
  evaporation: {low: 0.01, high: 0.8, scale: log}
  ants: {low: 2, high: 60, scale: log}
  restart_after: {low: 20, high: 1000, scale: log}
  limit_ratio: {low: 10, high: 100000, scale: log}
held_out:
  instance_seed: {low: 101, high: 106}
