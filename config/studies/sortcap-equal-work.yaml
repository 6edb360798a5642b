title: "Ant System on sortcap, at equal work"
description: >
  The design of sortcap.yaml gives 90 ants 90 times the work of one. Here every run builds the
  4,500 solutions that 90 ants build there.
seed: 1
replicates: 5
settings:
  problem: set_cover
  instance: sortcap
  costs: fixed
  selection: roulette
  update: ant_system
  initial_pheromone: auto
  evaluations: 4500
factors:
  alpha: [0.25, 5]
  beta: [0, 5]
  evaporation: [0.1, 0.9]
  q: [1, 100]
  ants: [1, 90]
  density: [0.066, 0.234]
  start: [concentrated, distributed]
analyses:
  regression:
    response: gap
    transform: sqrt
    published: table3.csv    # Silva and Ramalho's Table 3
figures: {}
