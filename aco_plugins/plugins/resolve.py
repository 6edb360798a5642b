"""Hands each setting of the flat namespace to its owner, which checks and completes it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from aco_plugins.engine.instance import Instance, derives_from
from aco_plugins.engine.live import scheduled_in
from aco_plugins.engine.options import Options
from aco_plugins.engine.plugin import Generator, Problem, Reader, Setup
from aco_plugins.engine.settings import BUDGETS, DEFAULT_EVALUATIONS, EngineSettings
from aco_plugins.errors import AcoError, Declined, located, unknown
from aco_plugins.plugins.options import END, OPTIONS, with_options
from aco_plugins.plugins.registry import KINDS, Registry
from aco_plugins.settings import Settings, help_for, is_unset, validate

DEFAULT_PLUGINS = {"selection": "roulette", "update": "ant_system", "local_search": "none"}
BUDGET_COLUMNS = {budget: f"max_{budget}" for budget in ("iterations", "evaluations", "seconds")}
_FROM_COLUMN = {column: budget for budget, column in BUDGET_COLUMNS.items()}
CHAIN = "+"
RESERVED = {"instance", "optimum", "program", *_FROM_COLUMN}  # a study reads these itself


class Source(NamedTuple):
    """Where an instance comes from: a generator, or a reader and its file."""

    maker: Generator | Reader
    path: Path | None = None

    def load(self) -> Instance:
        if isinstance(self.maker, Generator):
            return self.maker.generate()
        assert self.path is not None
        with located(self.path):
            try:
                return self.maker.read(self.path)
            except (AcoError, OSError, UnicodeDecodeError):
                raise
            except Exception as error:
                raise AcoError(f"cannot be read: {type(error).__name__}: {error}") from error


class Resolved(NamedTuple):
    setup: Setup
    source: Source | None
    """None for an instance that was passed in."""
    settings: dict[str, Any]
    """Every setting that this combination reads, in canonical form."""


def setting_name(typed: object) -> str:
    """The name of a setting, however it is capitalised, or from its column in runs.csv."""
    name = str(typed).strip().lower().replace("-", "_")
    return _FROM_COLUMN.get(name, name)


def resolve(
    written: Mapping[str, Any], registry: Registry, folder: Path = Path(), recommended: bool = False
) -> Resolved:
    """Check and complete `written`. Settings that this combination does not read are left out."""
    given = _given(written)
    if "problem" not in given:
        raise AcoError(
            f"problem is missing. Choose from: {', '.join(registry.entries['problem'])}."
        )
    given = _completed(given, registry, recommended)
    classes = _classes(given, registry)
    problem, selection, update = (_own(plugin, given) for plugin in classes[:3])
    searches, of_searches = [], dict[str, Any]()
    for search in classes[3:]:  # a setting that two share has one value: the first one's default
        searches.append(_own(search, of_searches | given))
        of_searches = vars(searches[-1]) | of_searches
    first, *later = searches
    setup = Setup(_own(EngineSettings, given), problem, selection, update, first, tuple(later))
    settings: dict[str, Any] = {kind: plugin.name for kind, plugin in setup.plugins()}
    settings["local_search"] = CHAIN.join(search.name for search in setup.searches())
    source = find_source(type(setup.problem), given, folder)
    if source:
        settings["instance"] = getattr(source.maker, "name", given["instance"])
    declared = [(type(owner).__name__, vars(owner)) for owner in setup[:4]]
    declared.append((settings["local_search"], of_searches))
    declared += [(type(source.maker).__name__, vars(source.maker))] if source else []
    for owner, own in declared:
        if clash := (settings.keys() | RESERVED) & own.keys():
            raise AcoError(f"{owner} declares '{min(clash)}', which is taken.")
        settings |= own
    free = {name: value for name, value in given.items() if name not in settings}
    setup, options = with_options(setup, free, folder)
    for kind, plugin in setup.plugins():
        if reason := plugin.declines(setup):
            raise Declined(f"the {kind} '{plugin.name}' declines this combination: {reason}.")
    return Resolved(setup, source, settings | options)


def _classes(given: Mapping[str, Any], registry: Registry) -> list[type[Any]]:
    """The problem, selection and update, and then each local search."""
    chain = [registry.find("local_search", n) for n in str(given["local_search"]).split(CHAIN)]
    searches = [entry for entry in chain if entry.plugin.name != "none"] or chain[:1]
    others = [registry.find(kind, given[kind]) for kind in KINDS if kind != "local_search"]
    return [entry.plugin for entry in others + searches]


def read_kind(registry: Registry, plugin_kind: str, written: Any) -> Any:
    """The design, analysis or figure that a bare name, or a mapping with `kind`, describes."""
    keys = written if isinstance(written, dict) else {"kind": written}
    keys = {str(key).lower(): value for key, value in keys.items()}
    if keys.get("kind") is None:
        raise AcoError(f"kind is missing. Choose from: {', '.join(registry.entries[plugin_kind])}.")
    return validate(registry.find(plugin_kind, keys.pop("kind")).plugin, keys)


def plugins_in_use(written: Mapping[str, Any], registry: Registry, recommended: bool) -> list[type]:
    """The class of each plugin that these settings lead to."""
    if written.get("problem") is None:
        return []
    given = _completed(_given(written), registry, recommended)
    return _classes(given, registry)


def refuse_unread(written: Iterable[str], read: Iterable[str], registry: Registry) -> None:
    """A setting that nothing reads is a typing error, or belongs to a plugin that is not in use."""
    known = {*read, "instance"}
    for name in written:
        if name in known:
            continue
        if name in OPTIONS:
            raise AcoError(f"nothing here reads '{name}'. {help_for(Options, name)}")
        if name.endswith(END) and name.removesuffix(END) in known:
            raise AcoError(f"{name}: {name.removesuffix(END)} is no setting that can move.")
        for kind in KINDS:
            for plugin_name, (entry, *_) in registry.entries[kind].items():
                own, *makers = (_names(owner) for owner in owners(entry.plugin))
                if name in own.union(*makers):
                    raise AcoError(
                        f"nothing here reads '{name}'. It belongs to the {kind} '{plugin_name}'"
                        f"{'' if name in own else ' on another instance'}. Remove it, or use that."
                    )
        raise unknown("setting", name, known | OPTIONS)


def declared_settings(registry: Registry) -> set[str]:
    """Those of the engine and of every plugin, in use or not."""
    plugins: list[type[Settings]] = [EngineSettings, Options]
    plugins += (entry.plugin for kind in KINDS for entry, *_ in registry.entries[kind].values())
    return set().union(*(_names(owner) for plugin in plugins for owner in owners(plugin)))


def _names(owner: type[Settings]) -> set[str]:
    return {*owner.model_fields, *(name + END for name in scheduled_in(owner))}


def owners(plugin: type[Settings]) -> list[type[Settings]]:
    """The classes that declare a plugin's settings: itself, and a problem's instance makers."""
    if not issubclass(plugin, Problem):
        return [plugin]
    return [plugin, *plugin.generators, *filter(None, [plugin.reader])]


def _given(written: Mapping[str, Any]) -> dict[str, Any]:
    """A budget of `none` must not pass for one that ends the run."""
    return {
        k: v for k, v in written.items() if v is not None and not (k in BUDGETS and is_unset(v))
    }


def _completed(given: dict[str, Any], registry: Registry, recommended: bool) -> dict[str, Any]:
    """With a plugin of each kind and a budget, and the problem's preset if that is asked for."""
    problem = registry.find("problem", given["problem"]).plugin
    preset = dict(problem.recommended if recommended else {})
    usual = registry.find("update", (DEFAULT_PLUGINS | preset)["update"]).plugin
    update = registry.find("update", given.get("update", usual.name)).plugin
    unsuited = set() if given.keys().isdisjoint(BUDGETS) else set(BUDGETS)
    if any(name.endswith(END) and name not in problem.model_fields for name in given):
        unsuited.add("patience")  # it would end the run long before its schedule
    if update is not usual:  # what was tuned for one update would make another into something else
        unsuited |= usual.model_fields.keys()
    preset = {name: value for name, value in preset.items() if name not in unsuited}
    if update.selection:
        preset["selection"] = update.selection
    completed = DEFAULT_PLUGINS | preset | given
    if completed.keys().isdisjoint(BUDGETS):
        completed["evaluations"] = DEFAULT_EVALUATIONS
    return completed


def _own(owner: type[Settings], given: Mapping[str, Any]) -> Any:
    # The type is in the key because 1, 1.0 and True are equal, yet not equally valid.
    own: Any = tuple((k, given[k], type(given[k])) for k in owner.__pydantic_fields__ if k in given)
    for name, value, _ in own:
        if isinstance(value, list | dict):
            raise AcoError(f"{name} takes one value. To vary it, list it under `factors`.")
    return _validated(owner, own)


@lru_cache(maxsize=4096)
def _validated(owner: type[Settings], own: tuple[tuple[str, Any, type], ...]) -> Settings:
    return validate(owner, {name: value for name, value, _ in own})


def find_source(problem: type[Problem], given: Mapping[str, Any], folder: Path) -> Source | None:
    """What `instance` names. None if it is an instance already."""
    instance = given.get("instance")
    if isinstance(instance, Instance):
        if not derives_from(type(instance), problem.instance_type):
            wanted, got = problem.instance_type.__name__, type(instance).__name__
            raise AcoError(f"{problem.name} takes a {wanted} as its instance, not a {got}.")
        return None
    generators = {generator.name: generator for generator in problem.generators}
    if generator := generators.get(str(instance).strip().lower()):
        return Source(_own(generator, given))
    forms = " or ".join([*generators, *(["a file"] if problem.reader else [])])
    if instance is None:
        raise AcoError(f"instance is missing. {problem.name} takes {forms}.")
    if not problem.reader:
        raise AcoError(
            f"instance: {problem.name} reads no files. It takes {forms}, not '{instance}'."
        )
    return Source(_own(problem.reader, given), existing_file(folder, instance, forms))


def existing_file(folder: Path, instance: object, forms: str = "a file") -> Path:
    path = folder / Path(str(instance)).expanduser()
    if not path.is_file():
        raise AcoError(f"instance: there is no file {path}. Give {forms}.")
    return path
