title: "Tournament ACO against the Monte Carlo baseline"
description: >
  Random solutions on the same budget, beside the five selectors at 200 ants and 10% evaporation.
  Those runs are shared with tournament.yaml.
seed: 1
replicates: 5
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
  evaporation: 10%
  ants: 200
factors:
  items: [100, 400, 1000, 4000, 5000, 10000, 40000, 100000, 400000]
  selector:
    roulette: {selection: roulette}
    tournament 2%: {selection: tournament, tournament_size: 2%}
    tournament 5%: {selection: tournament, tournament_size: 5%}
    tournament 10%: {selection: tournament, tournament_size: 10%}
    tournament 20%: {selection: tournament, tournament_size: 20%}
    Monte Carlo: {selection: uniform}
analyses:
  difference: {response: value, by: selector, baseline: Monte Carlo, within: items}
figures:
  baseline: {kind: means, title: Value against problem size, response: value, x: items, by: selector}
