title: A plugin in one file
plugins: [best_subset.py]
settings: {problem: best_subset, instance: planted, evaluations: 300}
factors:
  selection: [roulette, uniform]
