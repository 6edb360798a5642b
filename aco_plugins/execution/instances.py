"""Makes instances, finds their optima and greedy values, and stores them."""

import traceback
from collections.abc import Iterable

from aco_plugins.errors import AcoError, Failure
from aco_plugins.store import Store
from aco_plugins.store.instances import ReferenceValues
from aco_plugins.study.run_configs import InstanceRequest


def is_ready(store: Store, request: InstanceRequest, seconds: float) -> bool:
    """Whether it is stored, and its exact solver has had `seconds` or needs no more."""
    facts = store.instances.facts(request.key)
    solved = facts and facts.solver == request.solver and (facts.proved or facts.seconds >= seconds)
    return bool(solved) or request.source is None


def make_instances(
    store: Store, wanted: Iterable[tuple[InstanceRequest, float]]
) -> dict[str, Failure]:
    """Each has so many seconds for its optimum. Returns the cause for each key that fails."""
    failures = {}
    for request, seconds in wanted:
        try:
            instance = request.load()
            optimum, proved = (instance.optimum(seconds) if seconds else None) or (None, False)
            best, greedy = (x if x is None else float(x) for x in (optimum, instance.greedy()))
            solving = seconds, instance.reading, request.solver
            facts = ReferenceValues(best, bool(proved), greedy, *solving)
        except Exception as error:
            traceback.print_exc()
            blamed = f"the problem plugin '{request.settings['problem']}' raised {error!r}"
            failures[request.key] = Failure(str(error) if isinstance(error, AcoError) else blamed)
        else:
            store.instances.save(request.key, instance, facts)
    return failures
