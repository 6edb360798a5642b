# `aco plugins` lists every setting, and `aco plan example.yaml` checks this file.
title: Roulette or tournament?
seed: 1
replicates: 5
settings:                  # held fixed
  problem: knapsack
  instance: random
  items: 1000
  evaluations: 5000
factors:                   # varied
  ants: [10, 50]
  evaporation: [0.1, 0.5]
  selector:                # named levels may set several settings at once
    roulette: {selection: roulette}
    tournament 5%: {selection: tournament, tournament_size: 5%}
