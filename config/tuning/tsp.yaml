title: "Tuning the recommended settings: tsp"
preset: recommended
design: {kind: racing, runs: 300, detail_runs: 0}
settings: {problem: tsp, seconds: 1, instance: random}
factors:
  instance_seed: {low: 1, high: 6}
  case:
    small: {cities: 800}
    large: {cities: 2500}
    clustered: {cities: 1500, spread: clustered}
  new_edges: {low: 4, high: 32, scale: log}
  slack: {low: 0, high: 4}
  depth: {low: 3, high: 20}
  neighbours: {low: 5, high: 16}
  limit_ratio: {low: 10, high: 1000, scale: log}
  beta: {low: 0, high: 4}
  candidates: {low: 5, high: 20}
  evaporation: {low: 0.1, high: 0.9}
  ants: {low: 4, high: 128, scale: log}
held_out:
  instance_seed: {low: 101, high: 107}
