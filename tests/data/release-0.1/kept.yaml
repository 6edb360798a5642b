replicates: 2
preset: recommended
settings: {evaluations: 8}
factors:
  case:
    cover: {problem: set_cover, instance: sortcap, steps: 50}
    tour: {problem: tsp, instance: towns.csv, local_search: two_opt}
  evaporation: [10%, 0.5]
analyses: {}
figures: {}
