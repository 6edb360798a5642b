title: "Tuning the recommended settings: location"
preset: recommended
design: {kind: racing, runs: 300, detail_runs: 0}
settings: {seconds: 0.3, instance: random}
factors:
  instance_seed: {low: 1, high: 6}
  case:
    median: {problem: p_median, places: 800, facilities: 80}
    center: {problem: p_center, places: 400, facilities: 30}
    fixed charge: {problem: fixed_charge, places: 1000}
  alpha: {low: 0.25, high: 3}
  evaporation: {low: 0.05, high: 1}
  ants: {low: 1, high: 20, scale: log}
  best_every: [0, 1, 5]
  p_best: {low: 0.0001, high: 0.5, scale: log}
held_out:
  instance_seed: {low: 101, high: 107}
