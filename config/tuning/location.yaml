title: "Tuning the recommended settings: location"
preset: recommended
seeds: common
replicates: 1          # the instances are the unit of error
optimum_seconds: 0     # gaps are to the best run
design: {kind: fractional_factorial, resolution: 4, crossed: [case, instance_seed]}
settings: {seconds: 0.3, instance: random}
factors:
  instance_seed: [1, 2, 3, 4, 5, 6]
  case:
    median: {problem: p_median, places: 800, facilities: 80}
    center: {problem: p_center, places: 400, facilities: 30}
    fixed charge: {problem: fixed_charge, places: 1000}
  evaporation: [0.1, 0.6]
  ants: [2, 10]
  best_every: [1, 5]
  p_best: [0.001, 0.3]
analyses:
  regression: {transform: sqrt, blocks: [case, instance_seed], model: main}
figures: {}
