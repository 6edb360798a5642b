"""Makes instances. One that fails holds up only the studies that need it."""

import traceback
from pathlib import Path
from typing import Any

from aco_plugins.errors import AcoError
from aco_plugins.execution.instances import make_instance
from aco_plugins.files import write_json


def do(job: dict[str, Any]) -> None:
    failures = {}
    for work in job["instances"]:
        try:
            make_instance(work)
        except OSError:
            raise
        except Exception as error:
            traceback.print_exc()
            blamed = f"the problem plugin '{work['settings']['problem']}' raised {error!r}"
            failures[work["key"]] = str(error) if isinstance(error, AcoError) else blamed
    write_json(Path(job["stamp"]), {"failures": failures})
