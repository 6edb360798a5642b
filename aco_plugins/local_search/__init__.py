"""The built-in local searches."""

from aco_plugins.api import LocalSearch, hookimpl
from aco_plugins.local_search.cover_exchange import CoverExchange
from aco_plugins.local_search.drop import Drop
from aco_plugins.local_search.item_exchange import ItemExchange
from aco_plugins.local_search.item_swap import ItemSwap
from aco_plugins.local_search.none import NoSearch
from aco_plugins.local_search.site_swap import SiteSwap
from aco_plugins.local_search.three_opt import ThreeOpt
from aco_plugins.local_search.two_opt import TwoOpt


@hookimpl
def aco_local_searches() -> list[type[LocalSearch]]:
    return [NoSearch, Drop, CoverExchange, ItemExchange, ItemSwap, SiteSwap, TwoOpt, ThreeOpt]
