"""The workflow's own configuration: which studies to run, and how."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from aco_plugins.errors import AcoError, unknown
from aco_plugins.settings import Declared, validate
from aco_plugins.study.file import refuse_shared_results


class Config(Declared):
    """The keys of `config/config.yaml`, and of `snakemake --config`."""

    studies: list[str | dict[str, Any]] = Field(min_length=1)
    """Study files. An entry such as {file: my.yaml, replicates: 50} replaces keys of the file."""
    keep_old_runs: bool = False
    """Use stored runs that older code made, and do not run them again."""

    @field_validator("studies", mode="before")
    @classmethod
    def _one_or_many(cls, studies: Any) -> Any:
        if isinstance(studies, str) and not os.path.exists(studies):  # noqa: PTH110 (a list may be too long for Path)
            return [name.strip() for name in studies.split(",")]
        return studies if isinstance(studies, list) else [studies]

    @classmethod
    def among(cls, config: Mapping[str, Any]) -> Self:
        """Other keys are for the user's own rules, unless they look like one of these mistyped."""
        for key, value in config.items():
            is_study = key == "study" and str(value).endswith((".yaml", ".yml"))
            near = get_close_matches(str(key).lower(), cls.model_fields, cutoff=0.9)
            if key not in cls.model_fields and (near or is_study):
                raise unknown("key", key, cls.model_fields)
        return validate(cls, {key: config[key] for key in cls.model_fields if key in config})

    def entries(self) -> dict[str, tuple[Path, dict[str, Any]]]:
        """Each study's file and replaced keys, by its name."""
        entries = []
        for entry in self.studies:
            keys = {"file": entry} if isinstance(entry, str) else dict(entry)
            if "file" not in keys:
                raise AcoError(f"studies: {entry} needs a `file`.")
            entries.append((Path(keys.pop("file")).expanduser(), keys))
        refuse_shared_results((path.stem, path) for path, _ in entries)
        return {path.stem: (path, keys) for path, keys in entries}
