title: "Sapin and Keedwell: tournament ACO on knapsacks"
description: >
  Does a tournament beat the roulette wheel as knapsacks grow from 100 to 400,000 items?
  The paper's full design, without a heuristic, at 20,000 evaluations a run.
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
factors:
  items: [100, 400, 1000, 4000, 5000, 10000, 40000, 100000, 400000]
  evaporation: [1%, 10%, 25%, 50%]
  ants: [50, 200, 500, 2000]
  selector:
    roulette: {selection: roulette}
    tournament 2%: {selection: tournament, tournament_size: 2%}
    tournament 5%: {selection: tournament, tournament_size: 5%}
    tournament 10%: {selection: tournament, tournament_size: 10%}
    tournament 20%: {selection: tournament, tournament_size: 20%}
analyses:
  by_size:
    {kind: difference, title: Tournaments against roulette at each size,
     response: value, by: selector, within: items}
  by_ants:
    {kind: difference, title: "By colony size, at 400,000 items",
     response: value, by: selector, within: ants, where: {items: 400000}}
  by_evaporation:
    {kind: difference, title: "By evaporation, at 400,000 items",
     response: value, by: selector, within: evaporation, where: {items: 400000}}
  regression: {response: value, transform: log}
figures:
  figure2:
    {kind: means, title: "Figure 2: colony size",
     response: value, x: ants, by: selector, where: {items: 400000}}
  figure3:
    {kind: means, title: "Figure 3: evaporation",
     response: value, x: evaporation, by: selector, where: {items: 400000}}
  figure4:
    {kind: convergence, title: "Figure 4: 40,000 items",
     response: value, by: selector, where: {items: 40000}}
  figure5:
    {kind: convergence, title: "Figure 5: 4,000 items",
     response: value, by: selector, where: {items: 4000}}
  figure6:
    {kind: convergence, title: "Figure 6: 400 items",
     response: value, by: selector, where: {items: 400}}
  figure7:
    {kind: means, title: "Figure 7: problem size", response: value, x: items, by: selector}
