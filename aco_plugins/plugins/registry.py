"""The plugins that are installed, or listed as files."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import metadata
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from aco_plugins.engine.plugin import LocalSearch, Plugin, Problem, Selection, Update
from aco_plugins.errors import AcoError, unknown
from aco_plugins.plugins.hooks import GROUP, Hooks

KINDS: dict[str, tuple[str, type[Plugin]]] = {
    "problem": ("aco_problems", Problem),
    "selection": ("aco_selections", Selection),
    "update": ("aco_updates", Update),
    "local_search": ("aco_local_searches", LocalSearch),
}


class Entry(NamedTuple):
    plugin: type[Any]
    origin: str
    """The distribution and its version, or the file."""


class Registry:
    """Plugins by kind and name. A broken or doubled one fails only those who ask for it."""

    def __init__(self) -> None:
        self.entries: dict[str, dict[str, list[Entry]]] = {k: defaultdict(list) for k in KINDS}
        self.failures: list[str] = []

    def add(self, origin: str, load: Callable[[], object]) -> None:
        """Register what the hooks of the module that `load` returns provide."""
        manager = pluggy.PluginManager(GROUP)
        manager.add_hookspecs(Hooks)
        try:
            manager.register(load())
            manager.check_pending()
            found = [
                (kind, _name(plugin, base), plugin)
                for kind, (hook, base) in KINDS.items()
                for plugins in getattr(manager.hook, hook)()
                for plugin in plugins
            ]
        except Exception as error:
            self.failures.append(f"{origin} failed to load: {type(error).__name__}: {error}")
            return
        for kind, name, plugin in found:
            self.entries[kind][name].append(Entry(plugin, origin))

    def find(self, kind: str, name: object) -> Entry:
        entries = self.entries[kind].get(str(name).strip().lower().replace("-", "_"))
        if not entries:
            message = str(unknown(kind, name, self.entries[kind]))
            if "Did you mean" not in message:
                message += " Name a file of your own with `plugins:` in a study, or --plugin."
            raise AcoError("\n".join([message, *self.failures]))
        if len(entries) > 1:
            origins = " and ".join(entry.origin for entry in entries)
            raise AcoError(f"the {kind} '{name}' is defined by both {origins}. Remove one.")
        return entries[0]


def _name(plugin: Any, base: type[Plugin]) -> str:
    if not (isinstance(plugin, type) and issubclass(plugin, base) and hasattr(plugin, "name")):
        raise TypeError(f"{plugin!r} is not a subclass of {base.__name__} with a `name`")
    if missing := sorted(plugin.__abstractmethods__):
        raise TypeError(f"{plugin.__name__} does not define {', '.join(missing)}")
    return plugin.name.lower()


@cache
def load_registry(*files: Path) -> Registry:
    """Every installed plugin, and those in `files`."""
    registry = Registry()
    for point in metadata.entry_points(group=GROUP):
        origin = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
        registry.add(origin, point.load)
    for file in files:
        known = len(registry.failures)
        registry.add(file.name, partial(_import_file, file.resolve()))
        if registry.failures[known:]:
            raise AcoError(registry.failures[-1])
    return registry


def plugin_files(names: Iterable[str | Path], folder: Path = Path()) -> tuple[Path, ...]:
    files = tuple(dict.fromkeys((folder / name).resolve() for name in names))
    for file in files:
        if not (file.is_file() and file.suffix == ".py"):
            raise AcoError(f"plugins: there is no Python file {file}.")
    return files


def _import_file(file: Path) -> ModuleType:
    """Import a file under its stem, with the modules beside it in reach."""
    name = file.stem
    if name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(file):
            return sys.modules[name]
        raise ImportError(f"another module is called '{name}'. Rename the file")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    module = module_from_spec(spec_from_file_location(name, file))  # type: ignore[arg-type]
    sys.modules[name] = module
    # Bytecode is matched to its source by the second, which misses a quick edit.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module.__spec__.loader.exec_module(module)  # type: ignore[union-attr]
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.dont_write_bytecode = usual
    return module
