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


@pytest.fixture(scope="session", autouse=True)
def _cache_of_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def user_cache(tmp_path_factory, monkeypatch):
    """Each test has a cache folder of its own, in place of the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder / "sphinxext-tfops"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(params=["rst", "md"])
def either_project(tmp_path, request):
    """The same test in reStructuredText and in MyST."""
    return Project(tmp_path, request.param)
