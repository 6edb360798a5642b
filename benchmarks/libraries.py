"""Times one peer that is a Python library. It runs in the peers' own environment.

python libraries.py PEER ARRAY.npy ITERATIONS [CHECKOUT] prints the best value and the seconds.
"""

import sys
from time import perf_counter

import numpy as np

ANTS = 25


def colonyx(distances: np.ndarray, iterations: int) -> float:
    from colonyx import AntColony

    colony = AntColony(ANTS, iterations, rho=0.02, use_two_opt=False, variant="mmas")
    colony.fit(distances)
    return colony.score()


def scikit_opt(distances: np.ndarray, iterations: int) -> float:
    vars(np)["int"] = int  # it uses a name that NumPy has dropped
    from sko.ACA import ACA_TSP

    def length(tour: np.ndarray) -> float:
        return distances[tour, np.roll(tour, 1)].sum()

    return ACA_TSP(length, len(distances), ANTS, iterations, distances).run()[1]


def deepaco_tsp(distances: np.ndarray, iterations: int) -> float:
    import torch
    from aco import ACO

    apart = torch.tensor(distances + 1e9 * np.eye(len(distances)), dtype=torch.float32)
    colony = ACO(apart, ANTS, decay=0.98, beta=2, min_max=True, local_search=None)
    return colony.run(iterations, inference=True)


def deepaco_knapsack(items: np.ndarray, iterations: int) -> float:
    """Its capacity is half the number of items, so the weights come scaled to that."""
    import torch
    from aco import ACO

    values, weights = torch.tensor(items, dtype=torch.float32)
    return ACO(values, weights[:, None], ANTS).run(iterations)[0]


if __name__ == "__main__":
    peer, array = globals()[sys.argv[1]], np.load(sys.argv[2])
    sys.path[:0] = sys.argv[4:]
    peer(array, 1)  # imports and compiles
    started = perf_counter()
    print(float(peer(array, int(sys.argv[3]))), perf_counter() - started)
