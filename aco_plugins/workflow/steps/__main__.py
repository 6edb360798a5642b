import sys
from importlib import import_module
from pathlib import Path

from aco_plugins.errors import AcoError
from aco_plugins.files import read_json

job = read_json(Path(sys.argv[1]))
try:
    import_module(f"{__package__}.{job['step']}").do(job)
except (AcoError, OSError) as error:
    sys.exit(f"Error: {error}")
except KeyboardInterrupt:
    sys.exit("Interrupted.")
