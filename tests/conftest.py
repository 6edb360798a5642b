import pytest
from hypothesis import settings

pytest.register_assert_rewrite("helpers")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    from helpers import Project

    return Project(tmp_path / "mon étude 1")
