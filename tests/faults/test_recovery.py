"""The trust and usage analyses give the same results after faults and on a cluster."""

import signal

import pytest

from reportgen.results import read_results
from tests.faults.support import Run, is_alive, is_complete, list_cache_entries, wait_until
from tests.pipeline.clusters import Cluster

OPTIONS = (
    *("--methods", "ppmi,ensemble", "--dims", "20", "--no-pdf", "--lookup"),
    *("--words", "police,fire", "--pairs", "police:fire", "--compare", "--concordance"),
)
EXPECTED_KEYS = ["pseudo_synonyms", "confirmations", "pairs", "chance", "recommendations", "usage"]


@pytest.fixture(scope="module")
def arguments(small_text):
    return ("lee", f"short={small_text}", *OPTIONS, "--jobs", "2")


@pytest.fixture(scope="module")
def reference(arguments, tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    Run(directory, directory / "stderr.txt", arguments).assert_exit_status(0)
    results = read_results(directory / "out/lee-short")
    assert [key for key in EXPECTED_KEYS if not getattr(results, key)] == []
    return results


def test_concurrent_runs_recover_from_a_kill_and_a_damaged_cache(
    start_run, arguments, reference, tmp_path
):
    killed = start_run(*arguments)
    killed.wait_until(lambda: len(list_cache_entries(tmp_path / "cache")) >= 20)
    workers = killed.list_descendants()
    killed.process.kill()
    killed.assert_exit_status(-signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, workers)), timeout=10)
    for path in sorted(list_cache_entries(tmp_path / "cache"))[::2]:
        path.write_bytes(path.read_bytes()[:-1])

    runs = {name: start_run(*arguments, "--name", name) for name in ("first", "second")}

    for name, run in runs.items():
        run.assert_exit_status(0)
        assert is_complete(tmp_path / "out" / name)
        assert dump_results(read_results(tmp_path / "out" / name)) == dump_results(reference)


def test_cluster_gives_the_local_results(start_run, arguments, reference, tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(2)
        start_run(*arguments, "--cluster", cluster.address).assert_exit_status(0)
    assert dump_results(read_results(tmp_path / "out/lee-short")) == dump_results(reference)


def dump_results(results):
    return results.model_dump(exclude={"provenance"})
