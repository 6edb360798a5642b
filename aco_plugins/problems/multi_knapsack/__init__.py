"""The multidimensional knapsack problem."""
