title: "Tuning the recommended settings: tsp"
preset: recommended
seeds: common
replicates: 1          # the instances are the unit of error
optimum_seconds: 0     # gaps are to the best run
design: {kind: fractional_factorial, resolution: 4, crossed: [case, instance_seed]}
settings: {problem: tsp, seconds: 2, instance: random}
factors:
  instance_seed: [1, 2, 3, 4]
  case:
    small: {cities: 800}
    large: {cities: 2500}
    clustered: {cities: 1500, spread: clustered}
  new_edges: [4, 12]
  slack: [0, 1.5]
  depth: [3, 10]
  neighbours: [6, 10]
  limit_ratio: [10, 100]
  beta: [0.5, 2]
  candidates: [8, 16]
  ants: [16, 64]
analyses:
  regression: {transform: sqrt, blocks: [case, instance_seed], model: main}
figures: {}
