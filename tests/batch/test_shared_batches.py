"""A batch gives the same in one process, in several, and on a Dask cluster."""

import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial

import psutil
import pytest
import split_policy
from distributed import Client
from launching import ENDLESS, PATIENCE, is_running, lack_fork, piped, run, started, until

from benchmarks.families import birds_all, text
from delpasp import cli
from delpasp.engine import bulk

BIRDS, QUERIES = birds_all(600)


@contextmanager
def dask_cluster(folder):
    """The scheduler's address, a client, and the processes of the scheduler and its two workers."""
    place = ["--host", "127.0.0.1", "--scheduler-file", folder / "scheduler.json", "--no-dashboard"]
    place += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["distributed.cli.dask_worker", "--no-nanny", "--nthreads", "2", "--local-directory", folder]
    with ExitStack() as stack:
        processes = []
        for command in (["distributed.cli.dask_scheduler", "--port", "0"], worker, worker):
            process = subprocess.Popen([sys.executable, "-m", *command, *place], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            processes.append(process)
        until((folder / "scheduler.json").exists)
        client = Client(scheduler_file=str(folder / "scheduler.json"), timeout=PATIENCE, set_as_default=False)
        stack.callback(client.close, timeout=2)
        client.amm.stop()  # It would now and then drop a copy that a worker is not using, to save memory.
        client.wait_for_workers(2, PATIENCE)
        yield client.scheduler.address, client, processes


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture(params=["jobs", "scheduler"])
def shared(request):
    return ["--jobs", 2] if request.param == "jobs" else ["--scheduler", request.getfixturevalue("cluster")[0]]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    contents = {
        "birds.delp": text(BIRDS),
        "birds.txt": "\n".join(QUERIES),
        "many.txt": "\n".join(QUERIES * 55),
        "bad.txt": "\n".join([*QUERIES, "flies("]),
        "penguins.csv": "name\npingu\nkowalski\n",
        "endless.delp": text(BIRDS) + ENDLESS,
        "failing.delp": "n(1). n(0). n(2). p(X) -< n(X), _ is 1 / X.",
        "folder/broken.delp": "p(.",
        "folder/inner/incoherent.delp": "p. ~p.",
        **{f"folder/{n:02}.delp": f"bird(b{n}). flies(X) -< bird(X). ~flies(X) <- penguin(X)." for n in range(70)},
    }
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    (folder / "folder" / "lost.delp").symlink_to("nowhere")
    return folder


@pytest.mark.parametrize(
    ("arguments", "status", "lines"),
    [
        ("{0}/birds.delp flies(i0)", 0, 1),
        ("{0}/birds.delp absent(X)", 0, 0),
        ("{0}/birds.delp --from {0}/many.txt", 0, 33_000),
        ("{0}/birds.delp --from {0}/bad.txt", 1, 0),
        ("{0}/birds.delp flies(X) unheard nests_in_trees(X) --criterion none", 0, 1001),
        ("{0}/birds.delp --all", 0, 2400),
        ("{0}/birds.delp flies(X) --facts penguin={0}/penguins.csv", 0, 602),
        ("{0}/failing.delp p(1) p(0) p(2)", 1, 3),
        ("{0}/failing.delp p(X)", 1, 3),
        ("{0}/folder flies(X) --facts penguin={0}/penguins.csv", 1, 210),
    ],
)
def test_the_same_as_one_process(files, shared, arguments, status, lines):
    arguments = [word.format(files) for word in arguments.split()]
    alone = run("query", *arguments)
    assert (alone[0], alone[1].count("\n")) == (status, lines)
    assert run("query", *arguments, *shared) == alone


@pytest.mark.parametrize("is_folder", [False, True])
def test_includes_tables_and_functions_reach_workers_that_have_no_files(tmp_path, shared, is_folder):
    """The paths are relative, and a cluster's workers stand in another folder."""
    split_policy.write(tmp_path / "rules")
    arguments = ["rules" if is_folder else "rules/policy.delp", *split_policy.QUERIES, "--functions", "rules/taxes.py"]
    _, output, _ = run("query", *arguments, *shared, prelude=partial(os.chdir, tmp_path))
    lines = [line.removeprefix("rules/policy.delp: ") for line in output.splitlines(True) if "scope" not in line]
    assert "".join(lines) == split_policy.ANSWERS


@pytest.mark.parametrize("queries", ["d(X)", "--all", "--from", "d(X) --json"])
def test_whole_tables_answer_as_single_cases_do(tmp_path, queries):
    """Some individuals link to themselves, which changes the answer, and one fails a built-in."""
    rules = "e(X) -< g(X), h(X). ~e(X) -< g(X). d(X) -< link(X, Y), e(Y). ~d(X) -< ~e(X). d(X) -< h(X), _ is 1 / X."
    facts = (f"g({n}). link({n}, {n * n % 60})." + f"h({n})." * (n % 3 == 0) for n in range(60))
    (tmp_path / "p.delp").write_text(rules + " ".join(facts))
    (tmp_path / "q.txt").write_text("".join(f"d({n})\n~e({n})\n" for n in range(70)))
    arguments = ["query", tmp_path / "p.delp", *queries.split(), *[tmp_path / "q.txt"] * (queries == "--from")]

    def result(*options, prelude=None):
        status, output, errors = run(*arguments, *options, "--stats", prelude=prelude)
        return status, re.sub(r'"seconds": [^,}]*', "", output), errors.partition("loading ")[0], "BULK" in errors

    *alone, _ = result()
    assert (alone[0], alone[1].count("\n") >= 60) == (1, True)
    assert result(prelude=lower_thresholds) == result("--jobs", 2, prelude=lower_thresholds) == (*alone, True)


def lower_thresholds():
    """The command also says if it took the path for whole tables."""
    sys.modules.pop("delpasp.engine.bulk.listing", None)
    bulk._FEWEST_CASES, bulk._WITHOUT_TABLES = 10, 1
    usual = cli.leave
    cli.leave = lambda status: (
        print("BULK" * ("delpasp.engine.bulk.listing" in sys.modules), file=sys.stderr),
        usual(status),
    )


def test_more_jobs_than_windows_can_wait_for_and_no_leaked_semaphore(files):
    """Workers start only as they are needed, and the pool waits on sockets, of which there may be any number."""
    found = run("query", files / "birds.delp", *QUERIES[:2], "--jobs", 100, prelude=lack_fork)
    assert found == run("query", files / "birds.delp", *QUERIES[:2])


def test_json_is_the_same_but_for_the_times(files, shared):
    outputs = (run("query", files / "folder", "--all", "--json", *options)[1] for options in ([], shared))
    alone, together = ([json.loads(line) | {"seconds": 0} for line in output.splitlines()] for output in outputs)
    assert alone == together
    assert Counter(line.get("error") for line in alone) == {None: 140, "invalid": 3}


def test_a_slow_query_is_marked_and_the_rest_go_on(files, shared):
    found = run("query", files / "endless.delp", "n(1)", "endless", "n(2)", "--query-timeout", 1, *shared)
    assert found == (3, "n(1): YES\nendless: TIMEOUT\nn(2): YES\n", "")


def test_the_time_limit_of_the_whole(files, shared):
    status, _, errors = run("query", files / "endless.delp", "endless", "endless", "--timeout", 2, *shared)
    assert (status, "the time limit of 2 s was reached" in errors) == (3, True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_do_not_wait_for_a_slow_query(files, jobs):
    with started("query", files / "endless.delp", *QUERIES[:576], *["endless"] * 2, "--jobs", jobs) as batch:
        until(lambda: batch.out.count("\n") == 576)
        assert batch.process.is_alive()


def test_queries_from_a_pipe_are_answered_one_by_one(files):
    with piped("query", files / "birds.delp", "--from", "-") as process:
        for query in QUERIES[:100]:
            print(query, file=process.stdin, flush=True)
            assert process.stdout.readline().startswith(f"{query}: ")


def kill_busy(number, batch):
    worker = batch.workers[number]
    until(lambda: worker.cpu_times().user > 0.2)
    worker.kill()


@pytest.mark.parametrize(
    ("end", "status", "message"),
    [
        (lambda batch: os.killpg(batch.process.pid, signal.SIGINT), 130, ""),
        (lambda batch: batch.process.kill(), -9, ""),
        (partial(kill_busy, 0), 3, "error: a worker process was killed, perhaps for lack of memory"),
        (partial(kill_busy, 1), 3, "error: a worker process was killed, perhaps for lack of memory"),
    ],
    ids=["Ctrl-C", "killed", "one worker killed", "the other killed"],
)
def test_no_job_outlives_its_batch(files, end, status, message):
    with started("query", files / "endless.delp", "n(1)", *["endless"] * 9, "--jobs", 2) as batch:
        until(lambda: batch.out)
        workers = batch.workers
        end(batch)
        found, output, errors = batch.wait()
        assert (found, output, errors.partition(";")[0], len(workers)) == (status, "n(1): YES\n", message, 2)
        until(lambda: not any(map(is_running, workers)))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_closed_pipe_ends_the_batch_quietly(files, jobs):
    with piped("query", files / "birds.delp", "--from", files / "many.txt", "--jobs", jobs) as process:
        assert process.stdout.readline() == "flies(i0): YES\n"
        workers = psutil.Process(process.pid).children()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, "")
        until(lambda: not any(map(is_running, workers)))


def test_ctrl_c_leaves_the_cluster_clean(files, cluster):
    address, client, _ = cluster
    queries = ["n(1)", *["endless"] * 50]
    with started("query", files / "endless.delp", *queries, "--query-timeout", 0.5, "--scheduler", address) as batch:
        until(lambda: batch.out)
        os.kill(batch.process.pid, signal.SIGINT)
        assert batch.wait()[::2] == (130, "")
    until(lambda: not any(client.has_what().values()) and not any(client.processing().values()))


@pytest.mark.parametrize("program", ["birds.delp", "folder"])
def test_tables_and_programs_reach_each_worker_once(files, cluster, program):
    def arrivals(dask_worker):
        changes = [entry for entry in dask_worker.state.log if len(entry) > 3 and entry[3] == "memory"]
        return [entry[0] for entry in changes if entry[0].startswith("distribute")]

    address, client, _ = cluster
    before = client.run(arrivals)
    run("query", files / program, "flies(X)", "--facts", f"penguin={files}/penguins.csv", "--scheduler", address)
    new = [[key for key in keys if key not in before[worker]] for worker, keys in client.run(arrivals).items()]
    assert len(new[0]) == 1
    assert new[0] == new[1]


def test_a_cluster_that_loses_a_worker_and_then_its_scheduler(files, tmp_path):
    """Slow queries among the others keep the batch going until the worker is gone."""
    queries = [query for n in range(12) for query in (*QUERIES[n * 5 : n * 5 + 5], "endless")]
    arguments = ["query", files / "endless.delp", *queries, "--query-timeout", 0.5]
    with dask_cluster(tmp_path) as (address, client, (scheduler, *workers)), started(*arguments) as alone:
        with started(*arguments, "--scheduler", address) as batch:
            until(lambda: batch.out and all(client.processing().values()))
            workers[0].kill()
            assert batch.wait() == alone.wait()
            assert (batch.out.count("\n"), len(client.nthreads())) == (72, 1)
        with started("query", files / "endless.delp", "n(1)", "endless", "--scheduler", address) as batch:
            until(lambda: batch.out and any(client.processing().values()))
            client.close()
            scheduler.kill()
            status, _, errors = batch.wait()
        assert (status, errors.count("\n"), f"the Dask cluster at {address} failed" in errors) == (1, 1, True)


def test_an_address_that_dask_cannot_read(files):
    status, _, errors = run("query", files / "birds.delp", "--all", "--scheduler", "pigeon://127.0.0.1")
    assert (status, errors.count("\n"), "the Dask cluster at pigeon://127.0.0.1 failed" in errors) == (1, 1, True)
