"""`aco init`."""

import shlex
import shutil
import sys
from pathlib import Path

from aco_plugins.errors import AcoError

BUNDLED = Path(__file__).parents[1] / "bundled"


def start_folder(folder: Path) -> None:
    files = {Path("Snakefile"): BUNDLED / "Snakefile"}
    for part in ("config", "profiles"):
        found = (file for file in (BUNDLED / part).rglob("*") if file.is_file())
        files |= {file.relative_to(BUNDLED): file for file in found}
    # The checkout runs the papers by default. A new folder runs its example instead.
    files[Path("config/replication.yaml")] = files[Path("config/config.yaml")]
    files[Path("config/config.yaml")] = BUNDLED / "starter" / "config.yaml"
    files[Path("example.yaml")] = BUNDLED / "starter" / "example.yaml"
    for name in files:
        if (folder / name).exists():
            raise AcoError(
                f"{folder / name} exists already, and nothing was written. Use a new folder."
            )
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    beside = Path(sys.executable).with_name("snakemake")
    command = "snakemake" if shutil.which("snakemake") == str(beside) else shlex.quote(str(beside))
    print(
        f"Made {folder}. Edit example.yaml there, or run it as it is:\n\n"
        f"  cd {shlex.quote(str(folder))}\n  {command} --cores all\n\n"
        "Add --configfile config/replication.yaml for the two papers, or config/paper.yaml for "
        "their full size."
    )
