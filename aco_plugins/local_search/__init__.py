"""The built-in local searches."""

from aco_plugins.api import LocalSearch, hookimpl
from aco_plugins.local_search.none import NoSearch


@hookimpl
def aco_local_searches() -> list[type[LocalSearch]]:
    return [NoSearch]
