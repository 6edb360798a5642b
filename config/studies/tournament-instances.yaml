title: "Tournament ACO: the size claim over ten instances"
description: >
  One instance per size confounds size with instance. Here each size has ten, and the intervals
  are taken across them.
seed: 1
replicates: 1
settings:
  problem: knapsack
  instance: random
  capacity: 1000
  fill: first_misfit
  update: ant_system
  q: 1
  alpha: 1
  beta: 0
  initial_pheromone: 1
  evaluations: 20000
factors:
  items: [400, 4000, 40000, 400000]
  instance_seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  evaporation: [1%, 10%, 25%, 50%]
  ants: [50, 200, 500, 2000]
  selector:
    roulette: {selection: roulette}
    tournament 2%: {selection: tournament, tournament_size: 2%}
    tournament 5%: {selection: tournament, tournament_size: 5%}
    tournament 10%: {selection: tournament, tournament_size: 10%}
    tournament 20%: {selection: tournament, tournament_size: 20%}
analyses:
  difference: {response: value, by: selector, within: items, across: instance_seed}
figures:
  size:
    {kind: means, title: Problem size, response: value, x: items, by: selector, across: instance_seed}
