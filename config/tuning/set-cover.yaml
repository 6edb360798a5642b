title: "Tuning the recommended settings: set cover"
preset: recommended
design: {kind: racing, runs: 200, detail_runs: 0}
settings: {problem: set_cover, seconds: 0.7, instance: random}
factors:
  instance_seed: {low: 1, high: 4}
  case:
    sparse: {rows: 400, columns: 4000, density: 2%}
    large: {rows: 1000, columns: 10000, density: 2%}
    dense: {rows: 1000, columns: 10000, density: 5%}
    two costs: {rows: 500, columns: 30000, density: 1.2%, max_cost: 2}
  steps: {low: 500, high: 100000, scale: log}
  beta: {low: 1, high: 8}
  evaporation: {low: 0.05, high: 0.9}
  ants: {low: 1, high: 10, scale: log}
held_out:
  instance_seed: {low: 101, high: 105}
