title: Tours of 200 cities, without local search
design: {kind: racing, runs: 1000}
optimum_seconds: 0
settings: {problem: tsp, instance: random, cities: 200, evaluations: 2000}
factors:
  instance_seed: {low: 1, high: 40}
  update: [ant_system, elitist, rank_based, max_min, ant_colony_system]
  selection: [roulette, pseudo_random]
  alpha: {low: 0, high: 5}
  beta: {low: 0, high: 10}
  evaporation: {low: 0.01, high: 1}
  ants: {low: 5, high: 100}
  candidates: {low: 5, high: 50}
  q0: {low: 0, high: 1}
  ranks: {low: 1, high: 100}
  elite_ants: {low: 1, high: 750}
held_out:
  instance_seed: {low: 101, high: 120}
