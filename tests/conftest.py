import gc

import psutil
import pytest
import tiny_models
from hypothesis import settings

from dialect_audit.sampling.bold import BOLD
from dialect_audit.sampling.mmlu import ORIGINAL_LAYOUT
from dialect_audit.store import Cache, Store

pytest_plugins = ["building"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a kernel, a server or a timeout."""
    return psutil.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Tests that stand together go to one process, so the paper that they read is built once."""
    items.sort(key=lambda item: "first_build" not in item.fixturenames)


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """The libraries' millions of objects would make every collection of garbage slow."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or writes the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def store(tmp_path):
    return Store(Cache(tmp_path / "results.sqlite"), recordings=[])


@pytest.fixture
def bold():
    if not BOLD.at_hand():
        pytest.skip("needs BOLD: set DIALECT_AUDIT_DATA to a folder that holds it")


@pytest.fixture
def mmlu():
    if not ORIGINAL_LAYOUT.at_hand():
        pytest.skip("needs MMLU's CSV files: set DIALECT_AUDIT_DATA to a folder that holds them")


@pytest.fixture
def without_data(monkeypatch):
    monkeypatch.delenv("DIALECT_AUDIT_DATA", raising=False)


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    return tiny_models.chat_model(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="session")
def tiny_scorer(tmp_path_factory):
    return tiny_models.classifier(tmp_path_factory.mktemp("scorer"))
