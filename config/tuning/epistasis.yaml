title: "Tuning the recommended settings: epistasis"
preset: recommended
design: {kind: racing, runs: 200, detail_runs: 0}
settings: {problem: epistasis, instance: planted, snps: 4000, people: 1000, evaluations: 200000}
factors:
  instance_seed: {low: 1, high: 10}
  marginal: [0.1%, 0.3%]
  alpha: {low: 0, high: 2}
  beta: {low: 0, high: 16}
  evaporation: {low: 0.0001, high: 0.3, scale: log}
  sweep: {low: 0, high: 1}
held_out:
  instance_seed: {low: 101, high: 110}
