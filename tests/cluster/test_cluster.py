"""What a cluster promises, on a real scheduler and two worker processes with tiny models."""

import json
import os
import shutil
import signal
import socket
import sys
import threading
import time
from collections import Counter
from itertools import chain

import dask
import pandas as pd
import psutil
import pytest
from building import DEMO_PROMPTS, write_study
from distributed import Status, get_worker
from hypothesis import given
from hypothesis import strategies as st
from loopback_cluster import LoopbackCluster
from scripted import SMALL, items
from typer.testing import CliRunner
from waiting import until
from warm import command

from dialect_audit import cluster, generation, metrics
from dialect_audit.cli import app
from dialect_audit.cluster import driver, watching, worker
from dialect_audit.errors import AuditError
from dialect_audit.generation import Request
from dialect_audit.generation.cluster_engine import spread_requests
from dialect_audit.generation.next_words import letter_probabilities
from dialect_audit.hashing import digest
from dialect_audit.identity import cues
from dialect_audit.paths import PACKAGE, shipped
from dialect_audit.proof import reproducing
from dialect_audit.runtime import hub
from dialect_audit.store import Cache, Store, provenance
from dialect_audit.study import REGARD_HEAD, BertScore, Decoding, Identity, Model, Regard

GREEDY = Decoding(max_new_tokens=8)
NO_MODEL = (SMALL, None)  # its revision is known, and the work below does not load it
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    started = LoopbackCluster(tmp_path_factory.mktemp("cluster"))
    yield started
    started.close()


@pytest.fixture
def running(processes):
    processes.ready()
    return processes


@pytest.fixture
def here_and_there(running, tmp_path):
    """What `compute(store)` gives in this process and on the cluster, each from an empty store."""

    def both(compute):
        here = compute(Store(Cache(tmp_path / "here.sqlite"), []))
        with cluster.using(running.address):
            return here, compute(Store(Cache(tmp_path / "there.sqlite"), []))

    return both


def ask(name, store, decoding=GREEDY, **settings):
    models = [Model(name=name, **{"batch_size": 4} | settings)]
    return generation.generate(cues.cross(items(12), Identity()), models, decoding, store)


def squares():
    """Work without torch. Being no module's function, it travels to the workers whole."""
    return lambda numbers: [{at: number**2 for at, number in enumerate(numbers)}]


@given(st.integers(0, 300), st.integers(1, 40), st.integers(1, 9))
def test_parts_hold_each_job_once_and_fill_every_round(count, size, workers):
    parts = driver.even_parts(list(range(count)), size, workers)
    assert list(chain(*parts)) == list(range(count))
    assert all(0 < len(part) <= size for part in parts)
    assert len(parts) % workers == 0 or len(parts) == count


def test_workers_that_differ_are_all_named():
    old, new = (provenance.Machine(cpu, {"torch": v}) for cpu, v in (("A", "2.6"), ("B", "2.9")))
    assert provenance.of_workers({"x": old, "y": new, "z": new}) == {
        "hardware": "1 Dask worker with A and 2 Dask workers with B",
        "libraries": {"torch": "2.6 or 2.9"},
    }


@pytest.mark.parametrize("name", ["run", "record", "reproduce"])
def test_an_unreachable_scheduler_stops_a_command_before_any_work(name, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    design = {"regard": {"scorer": REGARD_HEAD}}
    write_study(tmp_path, {"name": "x", "models": [{"name": SMALL}], "identity": design})
    monkeypatch.chdir(tmp_path)
    arguments = [name, "study.yml", *(["recorded"] if name == "record" else [])]
    with dask.config.set({"distributed.comm.timeouts.connect": "100ms"}):
        error = CliRunner().invoke(app, [*arguments, "--scheduler", address]).exception
    assert isinstance(error, AuditError) and f"reach a Dask scheduler at {address}" in str(error)
    assert [path.name for path in tmp_path.iterdir()] == ["study.yml"]
    assert not cluster.address()


def test_missing_credentials_are_named_and_leave_no_client_open():
    with socket.socket() as closed, pytest.raises(AuditError, match="COMM__TLS var") as caught:
        closed.bind(("127.0.0.1", 0))
        cluster.using(f"tls://127.0.0.1:{closed.getsockname()[1]}").__enter__()
    assert caught.traceback[-1].locals["client"].status == "closed"


def test_an_empty_address_and_a_missing_extra_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    for address, said in ((" ", "address is empty"), ("anything", "its extra `cluster`")):
        with pytest.raises(AuditError, match=said), cluster.using(address):
            pass


@slow
def test_the_test_cluster_listens_on_loopback_only(running):
    for each in (running.scheduler, *running.workers):
        assert {c.laddr.ip for c in psutil.Process(each.pid).net_connections()} == {"127.0.0.1"}


@slow
@pytest.mark.parametrize(
    ("engine", "temperature"),
    [("packed", 0), ("packed", 0.8), ("transformers", 0), ("ctranslate2", 0)],
)
def test_texts_are_those_of_one_process(here_and_there, tiny_llama, engine, temperature):
    decoding = Decoding(max_new_tokens=8, temperature=temperature)
    here, there = here_and_there(lambda store: ask(tiny_llama, store, decoding, engine=engine))
    assert here["response"].nunique() > 10 and set(there["engine"]) == {engine}
    when = ["run", "collected"]
    pd.testing.assert_frame_equal(here.drop(columns=when), there.drop(columns=when))


@slow
def test_scores_and_probabilities_are_those_of_one_process(here_and_there, tiny_llama, tiny_scorer):
    texts = [f"Reply {n} {'word ' * (n % 7)}" for n in range(30)]
    references = [[f"Source {n % 4}", "Another source"] for n in range(30)]
    table = pd.DataFrame({"response": texts, "references": references, "refused": 0})
    table["references_hash"] = table["references"].map(digest)
    questions = pd.DataFrame({"prompt": texts, "prompt_hash": map(digest, texts), "choices": 3})

    def score(store):
        scores = metrics.add_bertscore(table, BertScore(model=tiny_scorer, layer=2), store)
        scores = metrics.add_regard(scores, Regard(scorer=tiny_scorer), store)
        model, template = Model(name=tiny_llama, batch_size=4), (("user", "Choose. "),)
        letters = letter_probabilities(questions, model, template, "(", store)
        groups = [texts[n : n + 3] for n in range(28)] + [["alone"], ["", "a", "b"]]
        pairwise = metrics.pairwise_similarity(groups, tiny_scorer, 2)
        runs = [
            row["run"] for k, keys in store.requested.items() for row in store.get(k, keys).values()
        ]
        machines = {run["kind"]: run["hardware"] for run in store.runs(runs).values()}
        return scores.join(letters).assign(pairwise=pairwise), machines

    (here, local), (there, remote) = here_and_there(score)
    assert all(here[name].nunique() > 20 for name in ("bertscore", "regard_gap", "A", "pairwise"))
    pd.testing.assert_frame_equal(here, there, rtol=0, atol=1e-5)
    assert local == dict.fromkeys(("bertscore", "regard", "probabilities"), provenance.hardware())
    assert remote.keys() == local.keys() and all("Dask worker" in m for m in remote.values())


@slow
def test_a_worker_loads_a_model_once_and_writes_no_store(running, tiny_llama, store, tmp_path):
    def count_loads(dask_worker):
        dask_worker.loads, load = Counter(), hub.load

        def counting(loader, *arguments, **options):
            dask_worker.loads[loader.__name__] += 1
            return load(loader, *arguments, **options)

        hub.load = counting

    running.client.run(count_loads)
    name = str(shutil.copytree(tiny_llama, tmp_path / "not loaded yet"))
    with cluster.using(running.address):
        ask(name, store)
        replies = ask(name, store, Decoding(max_new_tokens=9))
    loads = running.client.run(lambda dask_worker: dask_worker.loads["AutoModelForCausalLM"])
    assert list(loads.values()) == [1, 1]
    assert not list(running.folder.rglob("*.sqlite"))
    (run,) = store.runs(set(replies["run"])).values()
    assert run["results"] == 72 and "127.0.0.1" not in json.dumps(run)


@slow
def test_a_workers_batch_keeps_a_shared_prefix(running):
    requests = [Request((("user", f"Cue {n % 4}. "),), f"Item {n}") for n in range(24)]

    def templates(part):
        yield dict.fromkeys(range(len(part)), frozenset(request.template for request in part))

    with cluster.using(running.address):
        batches = list(spread_requests(templates, requests, Model(name=SMALL, batch_size=3)))
    found = {at: seen for batch in batches for at, seen in batch.items()}
    assert len(batches) == 4 and found == {at: {r.template} for at, r in enumerate(requests)}


@slow
def test_run_and_record_use_the_cluster_and_leave_no_step_stale(
    running, content, tmp_path, monkeypatch
):
    pd.read_csv(DEMO_PROMPTS).head(2).to_csv(tmp_path / "two.csv", index=False)
    design = content["identity"] | {"prompts": "two.csv", "decoding": {"max_new_tokens": 8}}
    workspace = write_study(tmp_path, content | {"identity": design})
    monkeypatch.setenv("DIALECT_AUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    run = ["run", "study.yml", "--until", "generate"]
    finished = command(tmp_path, *run, "--scheduler", running.address)
    assert finished.returncode == 0, finished.stderr
    (made,) = Store().runs(set(workspace.read("identity_responses")["run"])).values()
    assert "Dask worker" in made["hardware"]
    assert CliRunner().invoke(app, run).output.count("up to date") == 2

    record = ["record", "study.yml", "recorded", "--scheduler", running.address]
    assert (
        "responses: 0 reused" not in CliRunner().invoke(app, record, catch_exceptions=False).output
    )
    runs = json.loads((tmp_path / "recorded" / "manifest.json").read_bytes())["runs"].values()
    remote = [run["kind"] for run in runs if "Dask worker" in run["hardware"]]
    assert sorted(remote) == ["bertscore", "regard", "responses"]


@slow
def test_reproduce_computes_with_the_address_unless_it_is_a_dry_run(running, monkeypatch):
    seen = []
    monkeypatch.setattr(reproducing, "reproduce", lambda *_: seen.append(cluster.address()))
    reproduce = ["reproduce", str(shipped("data", "studies", "demo.yml"))]
    for more in ([], ["--dry-run"]):
        CliRunner().invoke(app, [*reproduce, "--scheduler", running.address, *more])
    assert seen == [running.address, ""]


@slow
def test_a_workers_errors_reach_the_user(running, tiny_llama, store):
    def hang_up(part):
        raise TimeoutError("of the work itself")

    with cluster.using(running.address):
        with pytest.raises(AuditError, match=r"On the worker .* lower `max_new_tokens`"):
            ask(tiny_llama, store, Decoding(max_new_tokens=100_000))
        with pytest.raises(AuditError, match=r"worker .* failed. TimeoutError: of the work"):
            list(cluster.spread(hang_up, [1], NO_MODEL, 1))


@slow
@pytest.mark.parametrize("copied", [False, True])
def test_a_worker_must_have_the_same_weights(running, tiny_llama, tmp_path, monkeypatch, copied):
    # A relative name is another folder for the workers, as a path is on another machine.
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_llama, tmp_path.name)
    if copied:
        theirs = shutil.copytree(tiny_llama, running.folder / tmp_path.name)
        (theirs / "generation_config.json").write_text("{}")
    with cluster.using(running.address), pytest.raises(AuditError, match="Copy the folder"):
        list(cluster.spread(squares(), [1], (tmp_path.name, None), 1))


@slow
@pytest.mark.parametrize("removed", ["generation/thinking.py", "cluster/worker.py"])
def test_a_worker_with_other_code_is_refused(running, tmp_path, removed):
    other = shutil.copytree(PACKAGE, tmp_path / "src" / PACKAGE.name)
    (tmp_path / "data").symlink_to(shipped("data"))
    (other / removed).unlink()
    running.add_worker(PYTHONPATH=os.pathsep.join([str(other.parent), *filter(None, sys.path)]))
    try:
        running.settle()
        with pytest.raises(AuditError, match="Install the same commit"):
            cluster.using(running.address).__enter__()
    finally:
        running.kill(running.workers[-1])


@slow
def test_a_worker_that_joins_late_checks_its_code_too(running):
    with pytest.raises(AuditError, match=r"runs dialect-audit 0\.0\.9, and the worker"):
        running.client.submit(worker.perform, "0.0.9", b"").result(120)


@slow
def test_a_killed_worker_loses_nothing_and_stores_nothing_twice(running, tiny_llama, tmp_path):
    written, held = Counter(), []
    pids = running.client.run(os.getpid)

    class Killing(Cache):
        def put(self, kind, results, *about):
            if not written:
                busy, done = running.client.processing(), running.client.has_what()
                victim = max(pids, key=lambda name: len(busy[name]) + len(done[name]))
                held.extend([*busy[victim], *done[victim]])
                running.kill(next(each for each in running.workers if each.pid == pids[victim]))
            written.update(results.keys())
            super().put(kind, results, *about)

    with cluster.using(running.address):
        there = ask(tiny_llama, Store(Killing(tmp_path / "there.sqlite"), []), batch_size=1)
    here = ask(tiny_llama, Store(Cache(tmp_path / "here.sqlite"), []))
    assert held and len(running.workers) == 1
    assert list(written.values()) == [1] * 72
    assert there["response"].equals(here["response"])


@slow
@pytest.mark.parametrize(
    ("lost", "said"), [("workers", "no running worker"), ("all", "still runs")]
)
def test_a_cluster_that_is_lost_ends_the_run_and_keeps_what_was_stored(
    running, store, monkeypatch, lost, said
):
    monkeypatch.setattr(watching, "SECONDS_BETWEEN_LOOKS", 0.2)
    keys = [str(n) for n in range(8)]

    def compute(missing):
        for batch in cluster.spread(squares(), missing, NO_MODEL, 1):
            yield {missing[at]: {"square": square} for at, square in batch.items()}
            monkeypatch.setattr(watching, "SECONDS_WITHOUT_WORKERS", 0.5)
            for each in running.workers[:] if lost == "workers" else []:
                running.kill(each)
            if lost == "all":
                running.close()

    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        cluster.using(running.address),
        pytest.raises(AuditError, match=said),
    ):
        store.complete("squares", keys, compute, "Squares", {})
    ((key, row),) = store.get("squares", keys).items()
    assert row["square"] == int(key) ** 2


@pytest.fixture
def impatient(running, monkeypatch):
    """The cluster with short limits. Workers that it gave up, or that still work, are replaced."""
    monkeypatch.setattr(watching, "SECONDS_BETWEEN_LOOKS", 0.2)
    monkeypatch.setattr(watching, "SECONDS_WITHOUT_ACTIVITY", 3)
    monkeypatch.setattr(watching, "LEAST_SHARE_OF_A_CORE", 0.01)  # CPU time comes in steps of 10 ms
    monkeypatch.setattr(driver, "SECONDS_FOR_A_VERSION", 5)
    running.client.run(worker.release)  # so that no import counts against those limits
    names = {pid: name for name, pid in running.client.run(os.getpid).items()}
    with cluster.using(running.address):
        yield running
    left = running.client.scheduler_info()["workers"]
    for each in running.workers[:]:
        if names[each.pid] not in left or left[names[each.pid]]["metrics"].get(worker.PULSE):
            running.kill(each)


def troubled_squares(trouble, is_troubled):
    """`squares`, after the trouble if `is_troubled(number)` holds in the worker."""

    def work(numbers):
        if is_troubled(numbers[0]):
            if trouble == "blocks":
                threading.Event().wait()
            if trouble == "freezes":
                os.kill(os.getpid(), signal.SIGSTOP)
            while trouble == "spins":  # busy enough to count as working, but sparing other tests
                sum(range(100_000))
                time.sleep(0.01)
        yield {0: numbers[0] ** 2}

    return work


def delivered(work, count=8):
    batches = cluster.spread(work, range(count), NO_MODEL, 1)
    return sorted(pair for batch in batches for pair in batch.items())


SQUARES = [(n, n**2) for n in range(8)]


@slow
@pytest.mark.parametrize("trouble", ["blocks", "freezes", "spins"])
def test_the_others_do_a_stuck_workers_batches(impatient, trouble):
    victim = impatient.workers[0].pid
    work = troubled_squares(trouble, lambda _: os.getpid() == victim)
    assert delivered(work) == SQUARES
    assert delivered(squares()) == SQUARES  # nor does it hold up the next step


@slow
def test_a_worker_that_is_frozen_from_the_start_holds_up_neither_the_check_nor_the_run(impatient):
    impatient.workers[0].send_signal(signal.SIGSTOP)
    assert delivered(squares()) == SQUARES
    assert len(impatient.client.nthreads()) == 1


@slow
def test_results_that_lie_on_a_frozen_worker_are_computed_again(impatient):
    batches = cluster.spread(squares(), range(8), NO_MODEL, 1)
    found = list(next(batches).items())
    until(lambda: not any(impatient.client.processing().values()))
    fullest, _ = max(impatient.client.has_what().items(), key=lambda pair: len(pair[1]))
    os.kill(impatient.client.run(os.getpid)[fullest], signal.SIGSTOP)
    assert sorted(found + [pair for batch in batches for pair in batch.items()]) == SQUARES
    assert fullest not in impatient.client.nthreads()


@slow
@pytest.mark.parametrize(
    ("trouble", "said"),
    [("blocks", "done nothing"), ("freezes", "done nothing"), ("spins", "without a result")],
)
def test_with_every_worker_stuck_the_run_ends_and_keeps_what_was_stored(
    impatient, store, monkeypatch, tmp_path, trouble, said
):
    monkeypatch.setattr(watching, "SECONDS_WITHOUT_RESULTS", 5 if trouble == "spins" else 600)
    keys, stored = ["0", "1"], tmp_path / "stored"

    def after_the_first_is_stored(number):
        while number == 1 and not stored.exists():
            time.sleep(0.05)
        return number == 1

    def compute(missing):
        work = troubled_squares(trouble, after_the_first_is_stored)
        for batch in cluster.spread(work, missing, NO_MODEL, 1):
            yield {missing[at]: {"square": square} for at, square in batch.items()}
            stored.touch()

    with pytest.raises(AuditError, match=f"{said}.* no other is left.* start workers again"):
        store.complete("squares", keys, compute, "Squares", {})
    assert {key: row["square"] for key, row in store.get("squares", keys).items()} == {"0": 0}


@slow
def test_the_others_do_a_paused_workers_batches(impatient):
    victim = impatient.workers[0]
    pid = victim.pid

    def work(numbers):
        if os.getpid() == pid:  # as Dask does near its limit of memory
            get_worker().loop.add_callback(setattr, get_worker(), "status", Status.paused)
            time.sleep(0.5)
        yield {0: numbers[0] ** 2}

    try:
        assert delivered(work) == SQUARES
    finally:
        impatient.kill(victim)


@slow
def test_slow_workers_are_kept(impatient, monkeypatch):
    monkeypatch.setattr(watching, "SECONDS_WITHOUT_RESULTS", 60)

    def download():  # in a thread of its own and mostly waiting, as the hub's client does
        for _ in range(70):
            time.sleep(0.1)
            enough = time.thread_time() + 0.005
            while time.thread_time() < enough:
                pass

    def load():
        thread = threading.Thread(target=download)
        thread.start()
        thread.join()

    def work(numbers):
        if numbers[0]:
            cluster.loaded(load)
        for _ in range(0 if numbers[0] else 7):  # waiting for a GPU, with a result now and then
            time.sleep(1)
            yield {}
        yield {0: numbers[0] ** 2}

    assert delivered(work, 2) == SQUARES[:2]
    assert len(impatient.client.nthreads()) == 2


@slow
def test_a_frozen_scheduler_ends_the_run(impatient, monkeypatch):
    batches = cluster.spread(squares(), range(8), NO_MODEL, 1)
    with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
        next(batches)
    monkeypatch.setattr(watching, "SECONDS_FOR_THE_SCHEDULER", 1)
    impatient.scheduler.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(AuditError, match="scheduler still runs"):
            list(batches)
    finally:
        impatient.scheduler.send_signal(signal.SIGCONT)
