title: "Tournament ACO with tournaments of a fixed count"
description: >
  The paper also gives tournament sizes as counts, and its best setting is 500 ants, a tournament
  of 20 and 1% evaporation. This is its design at 400,000 items, read that way.
seed: 1
replicates: 20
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
  initial_pheromone: 1
  evaluations: 20000
  items: 400000
factors:
  evaporation: [1%, 10%, 25%, 50%]
  ants: [50, 200, 500, 2000]
  selector:
    roulette: {selection: roulette}
    tournament 10: {selection: tournament, tournament_size: 10}
    tournament 20: {selection: tournament, tournament_size: 20}
    tournament 50: {selection: tournament, tournament_size: 50}
    tournament 100: {selection: tournament, tournament_size: 100}
analyses:
  difference: {response: value, by: selector, within: ants}
figures:
  ants: {kind: means, title: Colony size, response: value, x: ants, by: selector, panels: evaporation}
