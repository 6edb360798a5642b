title: "Tuning the recommended settings: knapsack"
preset: recommended
seeds: common
replicates: 1          # the instances are the unit of error
optimum_seconds: 0     # gaps are to the best run
design: {kind: fractional_factorial, resolution: 4, crossed: [case, instance_seed]}
settings: {problem: knapsack, seconds: 0.2, instance: random}
factors:
  instance_seed: [1, 2, 3, 4, 5, 6]
  case:
    strong: {items: 5000, correlation: strong, largest: 1e6, capacity: 1e8}
    weak: {items: 20000, correlation: weak, largest: 1e6, capacity: 1e9}
    free: {items: 100000, largest: 1e4, capacity: 1e6}
  tournament_size: [2%, 50%]
  alpha: [0.01, 0.5]
  ants: [2, 10]
  fill: [first_misfit, complete]
analyses:
  regression: {transform: sqrt, blocks: [case, instance_seed], model: main}
figures: {}
