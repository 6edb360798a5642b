"""The built-in pheromone updates."""

from aco_plugins.api import Update, hookimpl
from aco_plugins.update.ant_system import AntSystem


@hookimpl
def aco_updates() -> list[type[Update]]:
    return [AntSystem]
