"""The built-in plugins pass the kit that outside authors use."""

from aco_plugins.testing import (
    LocalSearchConformance,
    ProblemConformance,
    SelectionConformance,
    UpdateConformance,
)


class TestKnapsack(ProblemConformance):
    settings = {"problem": "knapsack", "instance": "random", "items": 80, "capacity": 400}

    def evaluate(self, instance, solution):
        assert len(set(solution)) == len(solution)
        assert instance.weights[solution].sum() <= instance.capacity
        return instance.values[solution].sum()


class TestKnapsackFilled(TestKnapsack):
    settings = TestKnapsack.settings | {"fill": "complete"}

    def evaluate(self, instance, solution):
        room = instance.capacity - instance.weights[solution].sum()
        assert all(w > room for item, w in enumerate(instance.weights) if item not in solution)
        return super().evaluate(instance, solution)


class TestSetCover(ProblemConformance):
    settings = {"problem": "set_cover", "instance": "sortcap"}

    def evaluate(self, instance, solution):
        assert len(set(solution)) == len(solution)
        for start, end in zip(instance.starts, instance.starts[1:], strict=False):
            assert set(instance.columns[start:end]) & set(solution)
        return instance.costs[solution].sum()


class TestNoSearch(LocalSearchConformance):
    settings = TestSetCover.settings | {"local_search": "none", "start": "concentrated"}
    evaluate = TestSetCover.evaluate


class TestRoulette(SelectionConformance):
    settings = {"selection": "roulette"}


class TestTournament(SelectionConformance):
    settings = {"selection": "tournament", "tournament_size": 12}


class TestUniform(SelectionConformance):
    settings = {"selection": "uniform"}


class TestAntSystem(UpdateConformance):
    settings = {"update": "ant_system", "evaporation": 0.9, "q": 100}
