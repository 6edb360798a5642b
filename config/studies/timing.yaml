title: "Tournament ACO: run time against problem size"
description: >
  The paper's Figure 8. A scan is its plain method, at a cost per pick that grows with the items.
  The indexed samplers draw from the same distributions. Times include each run's set-up.
seed: 1
replicates: 5
exclusive: true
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
  evaluations: 200
  evaporation: 10%
  ants: 50
factors:
  items: [100, 1000, 10000, 100000]
  selector:
    roulette: {selection: roulette}
    tournament 10%: {selection: tournament, tournament_size: 10%}
  sampling: [scan, indexed]
analyses:
  speed:
    {kind: difference, title: Time of roulette over that of the tournament, response: seconds,
     by: selector, baseline: tournament 10%, within: [sampling, items], ratio: true}
figures:
  figure8:
    {kind: means, title: "Figure 8: run time", response: seconds, x: items, by: [selector, sampling]}
