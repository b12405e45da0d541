import gc
from functools import cache
from itertools import batched
from types import SimpleNamespace
from unittest.mock import patch

import psutil
import pytest
import tiny_models
import warm  # noqa: F401 (before pytest's workers start, so that they share its server)
from hypothesis import settings

from dialect_audit.dialects import conversion
from dialect_audit.metrics import scoring
from dialect_audit.sampling.bold import BOLD
from dialect_audit.sampling.mmlu import ORIGINAL_LAYOUT
from dialect_audit.store import Cache, Store

pytest_plugins = ["building"]
COSTLY = ("first_build", "each_reply_read_once")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)
_detected = cache(scoring.detect_refusal)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a kernel, a server or a timeout."""
    return psutil.cpu_count() + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests go to one process, so that their fixtures are made once.

    So do all files that share a costly one. Those with no slow test come last, to fill the gaps.
    """
    sharing = {item.path: name for item in items for name in COSTLY if name in item.fixturenames}
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (item.path not in sharing, item.path not in slow))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(sharing.get(item.path, item.path.stem)))


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """The libraries' millions of objects would make every collection of garbage slow."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or writes the user's own cache."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def each_text_parsed_once():
    """Many tests convert the same questions, and each gets a copy of spaCy's first parse."""
    parser, known = conversion._parser, {}

    def pipe(pairs, as_tuples, batch_size):
        for batch in batched(pairs, batch_size):
            new = [text for text, _ in batch if text not in known]
            known.update(zip(new, parser().pipe(new), strict=True))
            yield from ((known[text].copy(), context) for text, context in batch)

    with patch.object(conversion, "_parser", lambda: SimpleNamespace(pipe=pipe)):
        yield


@pytest.fixture
def each_reply_read_once(monkeypatch):
    """For the tests that look for refusals in all of the recorded replies."""
    monkeypatch.setattr(scoring, "detect_refusal", _detected)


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
