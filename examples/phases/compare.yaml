title: "Compare: which algorithm wins?"
design: instances_by_alternatives
seeds: common
settings:
  problem: knapsack
  instance: random
  items: 500
  evaluations: 2000
factors:
  instance_seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
  algorithm:
    tuned: {best_of: tune.yaml}
    roulette: {selection: roulette}
    tournament 2%: {selection: tournament, tournament_size: 2%}
    tournament 10%: {selection: tournament, tournament_size: 10%}
    Monte Carlo: {selection: uniform}
