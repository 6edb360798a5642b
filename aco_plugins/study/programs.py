"""External programs that a study runs in place of the engine."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from aco_plugins.errors import AcoError
from aco_plugins.fingerprint import digest, file_digest
from aco_plugins.settings import Declared

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([A-Za-z_]\w*)\}")


class Program(Declared):
    """A solver that is run as a command, without a shell."""

    command: list[str] = Field(min_length=1)
    """Its arguments. {instance}, {seed} and {any setting} are filled in; {{ is a brace."""
    value: str
    """A regular expression with one group. Its last match in the output is the run's value."""
    evaluations: str | None = None
    """The same for the number of solutions built, if the program prints it."""
    time_limit: float = Field(600, gt=0)
    """Seconds after which it is killed, and the run counts as failed."""
    maximise: bool | None = None
    """Whether more is better. The default is the problem's, or else no."""

    @field_validator("command", mode="before")
    @classmethod
    def _words(cls, command: Any) -> Any:
        if not isinstance(command, list):
            raise ValueError("write it as a list, such as [./solver, --seed, '{seed}']")
        # YAML reads an unquoted {seed} as a mapping with that one key.
        return [f"{{{next(iter(w))}}}" if isinstance(w, dict) and w else str(w) for w in command]

    @field_validator("value", "evaluations")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and re.compile(pattern).groups != 1:
                raise ValueError("it needs exactly one (group) around the number")
        except re.error as error:
            raise ValueError(str(error)) from None
        return pattern

    def placeholders(self) -> set[str]:
        return {name.lower() for word in self.command for name in PLACEHOLDER.findall(word) if name}

    def arguments(self, values: Mapping[str, Any]) -> list[str]:
        def fill(match: re.Match[str]) -> str:
            return str(values[match[1].lower()]) if match[1] else match[0][0]

        return [PLACEHOLDER.sub(fill, word) for word in self.command]

    def anchored(self, folder: Path) -> tuple["Program", str]:
        """The program with its files made absolute, and a hash that covers their contents."""
        first, *rest = self.command
        executable = shutil.which(folder.absolute() / Path(first).expanduser()) or shutil.which(
            first
        )
        if executable is None:
            raise AcoError(f"'{first}' is no executable file, beside the study or on the PATH.")
        command, identity = [], []
        for word in (str(Path(executable).absolute()), *rest):
            file = (folder / word).absolute() if len(word) < 255 else folder
            is_file = file.is_file()
            command.append(str(file).replace("{", "{{").replace("}", "}}") if is_file else word)
            identity.append(file_digest(file) if is_file else word)
        code = digest(identity, self.value, self.evaluations)
        return self.model_copy(update={"command": command}), code
