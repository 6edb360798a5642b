title: "Tuning the recommended settings: multi-knapsack"
preset: recommended
seeds: common
replicates: 1          # the instances are the unit of error
optimum_seconds: 0     # gaps are to the best run
design: {kind: fractional_factorial, resolution: 4, crossed: [case, instance_seed]}
settings: {problem: multi_knapsack, seconds: 0.3, instance: random}
factors:
  instance_seed: [1, 2, 3, 4, 5]
  case:
    tight: {tightness: 0.25}
    half: {tightness: 0.5}
    loose: {tightness: 0.75}
    larger: {items: 250, constraints: 10}
  beta: [4, 16]
  evaporation: [0.02, 0.2]
  ants: [10, 40]
  restart_after: [30, 300]
  limit_ratio: [10, 1000]
analyses:
  regression: {transform: sqrt, blocks: [case, instance_seed], model: main}
figures: {}
