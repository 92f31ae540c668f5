import os
from pathlib import Path

import pytest
from projects import Project

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the corpus of real files is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def tf():
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    return pytest.importorskip("tensorflow")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(params=["rst", "md"])
def either_project(tmp_path, request):
    """The same test in reStructuredText and in MyST."""
    return Project(tmp_path, request.param)
