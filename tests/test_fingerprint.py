import sys

import pytest

from helpers import call, write

FILES = {
    "rule/__init__.py": "",
    "rule/main.py": '"""Doc."""\nimport json\nfrom . import near\n\ndef f():\n    import far\n',
    "rule/near.py": "X = 1\n",
    "rule/unused.py": "X = 1\n",
    "far.py": "def g():\n    return 1\n",
}


def digest_after(folder, edits):
    for name, text in (FILES | edits).items():
        write(folder / name, text)
    code = "from aco_plugins.fingerprint import code_digest; print(code_digest('rule.main'))"
    return call(sys.executable, "-c", code, env={"PYTHONPATH": folder}).stdout


@pytest.mark.parametrize(
    ("edits", "changes"),
    [
        ({"rule/near.py": "X = 2\n"}, True),
        ({"far.py": "def g():\n    return 2\n"}, True),
        ({"far.py": "def g():\n    'Doc.'\n    # why\n\n    return (1)\n"}, False),
        ({"rule/unused.py": "X = 2\n"}, False),
    ],
)
def test_the_digest_follows_imports_and_ignores_prose(tmp_path, edits, changes):
    assert (digest_after(tmp_path / "a", {}) != digest_after(tmp_path / "b", edits)) == changes
