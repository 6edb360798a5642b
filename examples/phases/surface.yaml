title: "Tune by a regression, as Silva and Ramalho do"
settings:
  problem: knapsack
  instance: random
  items: 2000
  evaluations: 2000
design: {kind: latin_hypercube, samples: 60}
replicates: 2
factors:
  alpha: {low: 0.5, high: 3}
  evaporation: {low: 0.02, high: 0.9}
  ants: {low: 5, high: 200, scale: log}
analyses:
  regression: {transform: sqrt}
  tune:
    transform: sqrt
    also:
      defaults: {alpha: 1, evaporation: 0.1, ants: 20}
figures: {}
