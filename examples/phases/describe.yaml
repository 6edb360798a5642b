title: "Describe: which settings matter?"
settings:
  problem: set_cover
  instance: sortcap
  radius: 700
  evaluations: 200
design: {kind: fractional_factorial, resolution: 5}
factors:
  alpha: [0.5, 3]
  beta: [0, 3]
  evaporation: [0.05, 0.5]
  q: [1, 10]
  ants: [5, 40]
  start: [concentrated, distributed]
analyses:
  regression: {transform: sqrt}
  describe: {}
