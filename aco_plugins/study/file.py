"""Reads a study file."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from aco_plugins.errors import AcoError, located, unknown
from aco_plugins.plugins.registry import Registry, Source, load_registry, plugin_sources
from aco_plugins.plugins.resolve import read_kind, setting_name
from aco_plugins.settings import Declared, Names, validate
from aco_plugins.study.designs import Design, Racing
from aco_plugins.study.factors import Factor, read_factors
from aco_plugins.study.instance_files import is_many
from aco_plugins.study.programs import Program
from aco_plugins.study.yaml_file import parse_yaml, read_text

MOST_RUNS = 2_000_000
# Snakemake fills in whatever stands between either pair of brackets.
UNFIT_NAME = re.compile(r"[/<>{}\n]|^(\.*|_store|index\.html)$", re.IGNORECASE)


class StudyFile(Declared):
    """The keys of a study file."""

    title: str | None = None
    """The report's heading. The default is the file's stem."""
    description: str = ""
    """A paragraph under the heading."""
    seed: int = Field(1, ge=0)
    """Every run's seed derives from it."""
    replicates: int = Field(5, ge=1)
    """Runs in each cell."""
    seeds: Literal["independent", "common"] = "independent"
    """With common, all cells of a replicate share one seed, for paired comparisons."""
    seeds_ignore: Names = Field(default_factory=list)
    """Fixed settings that have no part in the seeds, so that writing one down changes no seed."""
    preset: Literal["plain", "recommended"] = "plain"
    """Whether settings left out take their defaults, or the problem's strongest known values."""
    exclusive: bool = False
    """Run with nothing else beside it, for studies of run time."""
    plugins: list[Any] = Field(default_factory=list)
    """Python files that define further plugins. From Python, classes too."""
    design: Any = "full_factorial"
    """Which combinations of levels are run."""
    settings: dict[Any, Any] = Field(default_factory=dict)
    """The settings that are held fixed."""
    factors: dict[Any, Any] = Field(default_factory=dict)
    """The settings that are varied, with their levels."""
    held_out: dict[Any, Any] = Field(default_factory=dict)
    """For a race: the instances on which its winner is judged, as factors."""
    programs: dict[str, Any] = Field(default_factory=dict)
    """External solvers, which the setting `program` may name."""
    optima: str | None = None
    """A table of best-known values by file, used in place of the exact solver."""
    optimum_seconds: float = Field(60, ge=0)
    """How long the exact solver may spend on each instance."""
    analyses: dict[str, Any] | None = None
    """Analyses by name. Left out, they are chosen to suit the design."""
    figures: dict[str, Any] | None = None
    """Figures by name. Left out, they are chosen to suit the design."""

    @field_validator("seeds", "preset", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return word.lower() if isinstance(word, str) else word

    @field_validator("title", "description", mode="before")
    @classmethod
    def _text(cls, text: Any) -> Any:
        return text if isinstance(text, list | dict) else str(text)

    @field_validator("plugins", mode="before")
    @classmethod
    def _one_or_many(cls, files: Any) -> Any:
        return [files] if isinstance(files, str | type) else files


@dataclass(frozen=True)
class Study:
    path: Path
    """Its file. For a study that has none, its name in the folder that its paths start from."""
    name: str
    text: str
    file: StudyFile
    settings: dict[str, Any]
    factors: list[Factor]
    design: Design
    programs: dict[str, Program]
    plugins: tuple[Source, ...]
    registry: Registry

    @property
    def folder(self) -> Path:
        return self.path.parent

    def typed_settings(self) -> set[str]:
        """The names of the settings that the file itself gives."""
        levels = (level for factor in self.factors for level in factor.levels)
        return set(self.settings).union(*(x.settings.keys() - x.inherited for x in levels))

    def with_current_plugins(self) -> "Study":
        return replace(self, registry=load_registry(*self.plugins))


def read_study(path: Path, overrides: Mapping[str, Any] = {}, name: str | None = None) -> Study:
    """The study in a file. `overrides` replaces top-level keys, such as `replicates`."""
    with located(path):
        text = read_text(path)
    return parse_study(path, text, overrides, name)


def parse_study(
    path: Path, text: str, overrides: Mapping[str, Any], name: str | None = None
) -> Study:
    with located(path):
        keys = by_name(parse_yaml(text), "the file") | dict(overrides)
        return _build(path, _fit_name(name or path.stem), text, keys)


def study_from(keys: Mapping[str, Any], name: str | None, folder: Path) -> Study:
    """The study that a file with these keys would be, if it lay in `folder`."""
    if not name:
        raise AcoError("a study that is no file needs a `name` for its results folder.")
    with located(name):
        return _build(folder / _fit_name(name), name, "", by_name(as_written(keys), "a study"))


def as_written(value: Any) -> Any:
    """Python's values as YAML would give them: lists for tuples, ranges and arrays, and so on."""
    if isinstance(value, Mapping):
        return {as_written(key): as_written(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(as_written, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return as_written(value.tolist()) if hasattr(value, "tolist") else value


def refuse_shared_results(studies: Iterable[tuple[str, Path]]) -> None:
    """Each study is its name and its file."""
    owners: dict[str, Path] = {}
    for name, path in studies:
        if name.lower() in owners:
            raise AcoError(f"{owners[name.lower()]} and {path} would share results. Rename one.")
        owners[name.lower()] = path


def _fit_name(name: str) -> str:
    if not isinstance(name, str) or UNFIT_NAME.search(name):
        raise AcoError(
            "a study's name is that of its results folder. It cannot hold / < > { }, or be "
            "only dots, _store or index.html. Rename it."
        )
    return name


def _build(path: Path, name: str, text: str, keys: Mapping[str, Any]) -> Study:
    file = validate(StudyFile, {key: value for key, value in keys.items() if value is not None})
    plugins = plugin_sources(file.plugins, path.parent)
    registry = load_registry(*plugins)
    settings = by_name(file.settings, "settings")
    varied = dict(file.factors)
    if is_many(settings.get("instance"), path.parent):
        varied = {"instance": settings.pop("instance")} | varied
    for ignored in file.seeds_ignore:
        if setting_name(ignored) not in settings:
            raise unknown("setting under `settings`, for seeds_ignore:", ignored, settings)
    recommended = file.preset == "recommended"
    factors = read_factors(varied, settings, registry, path.parent, recommended)
    with located("design"):
        if isinstance(file.design, list):
            raise AcoError("give one design: its name, or a mapping with `kind`.")
        design = read_kind(registry, "design", file.design).with_files_in(path.parent)
    if isinstance(design, Racing):
        file = _for_racing(file)
    elif file.held_out:
        raise AcoError("held_out is for `design: racing`. Remove it, or use that.")
    programs = {}
    for program, declared in file.programs.items():
        with located(f"programs: {program}"):
            programs[program] = validate(Program, declared)
    return Study(path, name, text, file, settings, factors, design, programs, plugins, registry)


def _for_racing(file: StudyFile) -> StudyFile:
    """A race compares runs on common seeds, and needs no optimum."""
    given = file.model_fields_set
    if "seeds" in given and file.seeds != "common":
        raise AcoError("seeds: a race always has common seeds. Remove this key.")
    seconds = file.optimum_seconds if "optimum_seconds" in given else 0
    return file.model_copy(update={"seeds": "common", "optimum_seconds": seconds})


def by_name(mapping: Any, what: str) -> dict[str, Any]:
    if not isinstance(mapping, dict):
        raise AcoError(f"{what} must hold `name: value` lines.")
    named = {setting_name(key): value for key, value in mapping.items()}
    if len(named) < len(mapping):
        names = [setting_name(key) for key in mapping]
        raise AcoError(f"{what} gives '{max(names, key=names.count)}' twice. Keep one.")
    return named
