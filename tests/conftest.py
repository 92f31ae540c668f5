import json
import os
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from projects import Project

SHARED = Path(__file__).parents[2] / "shared"

# Property tests draw the same examples in every run, and a busy machine fails none of them.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "corpus/manifest.json").is_file():
        pytest.skip("the corpus of real files is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def manifest(shared):
    """An entry for each file of the corpus, with its full path as "file"."""
    entries = json.loads((shared / "corpus/manifest.json").read_bytes())
    return [{**entry, "file": shared / "corpus" / entry["path"]} for entry in entries]


@pytest.fixture(scope="session")
def corpus(manifest):
    """The entries that are graphs. Each has TensorFlow's facts of it as "expected"."""
    graphs = [entry for entry in manifest if entry["kind"] != "not-a-graph"]
    assert graphs
    return graphs


@pytest.fixture(scope="session")
def api_defs(shared, tmp_path_factory):
    """A folder of TensorFlow's own api_def files."""
    folder = tmp_path_factory.mktemp("api_def")
    with tarfile.open(shared / "registry/base_api.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def tf():
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    return pytest.importorskip("tensorflow")


@pytest.fixture(scope="module")
def loaders(tf):
    from oracle.loaders import Loaders

    with closing(Loaders()) as running:
        yield running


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
