"""Digests of values, files and code. They decide what is stale."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from itertools import islice
from pathlib import Path
from typing import Any

from aco_plugins.files import cache_folder, read_json, write_json

# Upgrading these must not void every stored run. Runs record their versions instead.
FOUNDATIONS = frozenset({"numba", "numpy", "pandas", "pluggy", "pydantic", "scipy"})
# An installed library of more modules than this is known by its version, not read.
LARGE_LIBRARY = 50


def digest(*values: Any) -> str:
    """A 96-bit hash of JSON values, whatever the order of their keys."""
    return hashlib.blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=12).hexdigest()


def file_digest(path: Path) -> str:
    """A hash of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


@cache
def code_digest(*modules: str) -> str:
    """A hash of `modules` and all they import, blind to comments, docstrings and layout."""
    return digest({name: _read(name, own)[0] for name, own in _closure(modules).items()})


def source_files(*modules: str) -> list[Path | None]:
    """The files behind `code_digest`, with None for any of `modules` that has no file."""
    imported = (_source(name) for name in _closure(modules))
    return [*map(_source, modules), *filter(None, imported)]


def _closure(modules: tuple[str, ...]) -> dict[str, bool]:
    """Every module reached, and whether it is in one of the packages we started from."""
    packages = {_package(name) for name in modules}
    found: dict[str, bool] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name] = _package(name) in packages
            waiting += _read(name, found[name])[1]
    return found


def _package(module: str) -> str:
    return module.partition(".")[0]


@cache
def _read(module: str, own: bool) -> tuple[str, list[str]]:
    """What identifies a module, and the modules it imports."""
    if not own and (version := _library_version(_package(module))):
        return version, []
    spec, path = _spec(module), _source(module)
    if path is None:
        binary = spec is not None and spec.has_location
        return (file_digest(Path(spec.origin)) if binary else ""), []  # type: ignore[union-attr,arg-type]
    syntax, names = _parsed(path, spec.parent or "" if spec else "")
    return syntax, [name for name in names if _spec(name)]


def _parsed(path: Path, parent: str) -> tuple[str, list[str]]:
    """The hash of a file's syntax and what it may import, remembered by its bytes."""
    source = path.read_bytes()
    memo = (
        cache_folder()
        / "syntax"
        / digest(hashlib.sha256(source).hexdigest(), parent, sys.version, _own_digest())
    )
    with suppress(OSError, ValueError):
        return tuple(read_json(memo))
    tree = ast.parse(source, path)
    imports = sorted(set(_imports(tree, parent)))
    parsed = digest(ast.unparse(_WithoutDocstrings().visit(tree))), imports
    with suppress(OSError):
        write_json(memo, parsed)
    return parsed


@cache
def _own_digest() -> str:
    return file_digest(Path(__file__))


def _imports(tree: ast.AST, parent: str) -> Iterator[str]:
    settled = sys.stdlib_module_names | FOUNDATIONS
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (parent or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), parent)
            names = [base, *(f"{base}.{alias.name}" for alias in node.names)]
        yield from (name for name in names if _package(name) not in settled)


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node


def _spec(module: str) -> ModuleSpec | None:
    """Where a module is, found without importing it or its parents."""
    if module in sys.modules:
        return getattr(sys.modules[module], "__spec__", None)
    parent = module.rpartition(".")[0]
    if not parent:
        return find_spec(module)
    above = _spec(parent)
    folders = above and above.submodule_search_locations
    return PathFinder.find_spec(module, list(folders)) if folders else None


def _source(module: str) -> Path | None:
    spec = _spec(module)
    origin = spec.origin if spec else getattr(sys.modules.get(module), "__file__", None)
    return Path(origin) if origin and origin.endswith(".py") else None


@cache
def _library_version(package: str) -> str | None:
    """The version of a large installed library. None for code that is to be read."""
    spec = _spec(package)
    if package == "aco_plugins" or not (spec and spec.submodule_search_locations):
        return None
    folder = Path(next(iter(spec.submodule_search_locations)))
    installed = folder.parent.name in ("site-packages", "dist-packages")
    if not (installed and any(islice(folder.rglob("*.py"), LARGE_LIBRARY, None))):
        return None
    names = [package] if any(metadata.distributions(name=package)) else _distributions()[package]
    return " ".join(f"{name} {metadata.version(name)}" for name in names)


_distributions = cache(metadata.packages_distributions)
