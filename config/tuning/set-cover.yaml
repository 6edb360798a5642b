title: "Tuning the recommended settings: set-cover"
preset: recommended
seeds: common
replicates: 1          # the instances are the unit of error
optimum_seconds: 0     # gaps are to the best run
design: {kind: fractional_factorial, resolution: 4, crossed: [case, instance_seed]}
settings: {problem: set_cover, seconds: 1, instance: random}
factors:
  instance_seed: [1, 2, 3, 4]
  case:
    sparse: {rows: 400, columns: 4000, density: 2%}
    large: {rows: 1000, columns: 10000, density: 2%}
    dense: {rows: 1000, columns: 10000, density: 5%}
    two costs: {rows: 500, columns: 30000, density: 1.2%, max_cost: 2}
  steps: [500, 20000]
  beta: [1, 5]
  evaporation: [0.05, 0.5]
  restart_after: [5, 50]
analyses:
  regression: {transform: sqrt, blocks: [case, instance_seed], model: main}
figures: {}
