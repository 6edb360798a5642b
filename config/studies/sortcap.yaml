title: "Silva and Ramalho: Ant System on sortcap"
description: >
  Which of seven factors decide how close Ant System comes to the optimal cover of 49 US cities?
  The paper's full factorial design, with its Table 3 beside ours.
seed: 1
replicates: 5
settings:
  problem: set_cover
  instance: sortcap
  costs: fixed
  selection: roulette
  update: ant_system
  initial_pheromone: auto    # 1 ÷ the greedy cover's cost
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
    predict: &good           # the paper's two "good combinations"
      paper's sparse: {alpha: 4, beta: 1.5, evaporation: 0.2, q: 90, ants: 150, density: 0.066}
      paper's dense: {alpha: 0.25, beta: 5, evaporation: 0.8, q: 1, ants: 150, density: 0.234}
  tune: {response: gap, transform: sqrt, also: *good}
figures:
  convergence: {title: Convergence with 90 ants, by: beta, panels: density, where: {ants: 90}}
