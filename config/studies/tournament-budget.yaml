title: "Tournament ACO: budget and initial pheromone"
description: >
  The paper gives neither. This shows how far its comparison depends on them, at 200 ants and
  10% evaporation.
seed: 1
replicates: 10
settings:
  problem: knapsack
  instance: random
  capacity: 1000
  instance_seed: 1
  fill: first_misfit
  update: ant_system
  q: 1
  alpha: 1
  beta: 0
  evaporation: 10%
  ants: 200
factors:
  items: [400, 400000]
  evaluations: [2000, 20000, 100000]
  initial_pheromone: [1, 1000, 100000]
  selector:
    roulette: {selection: roulette}
    tournament 2%: {selection: tournament, tournament_size: 2%}
    tournament 10%: {selection: tournament, tournament_size: 10%}
analyses:
  difference: {response: value, by: selector, within: [items, evaluations, initial_pheromone]}
figures:
  small:
    {kind: means, title: 400 items, response: value,
     x: initial_pheromone, by: selector, panels: evaluations, where: {items: 400}}
  large:
    {kind: means, title: "400,000 items", response: value,
     x: initial_pheromone, by: selector, panels: evaluations, where: {items: 400000}}
