from pathlib import Path

from aco_plugins.testing import ProblemConformance, SelectionConformance, UpdateConformance


class TestQap(ProblemConformance):
    settings = {"problem": "qap", "instance": Path(__file__).parents[1] / "tiny.dat"}

    def evaluate(self, instance, solution):
        assert sorted(solution) == list(range(len(instance.flows)))
        return (instance.flows * instance.distances[solution][:, solution]).sum()


class TestEpsilonGreedy(SelectionConformance):
    settings = {"selection": "epsilon_greedy"}


class TestHypercube(UpdateConformance):
    settings = {"update": "hypercube"}
