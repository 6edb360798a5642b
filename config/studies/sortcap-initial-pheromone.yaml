title: "Ant System on sortcap, from an initial pheromone of 1"
description: >
  The paper does not give the initial pheromone. At 1 it is far above any deposit, so many runs
  never learn. This shows which conclusions depend on it.
seed: 1
replicates: 5
settings:
  problem: set_cover
  instance: sortcap
  costs: fixed
  selection: roulette
  update: ant_system
  initial_pheromone: 1
  iterations: 50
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
