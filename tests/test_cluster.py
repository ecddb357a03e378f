"""A local Dask cluster of two worker processes, on loopback."""

import os
import socket

import numpy as np
import pytest
from helpers import measured

import probanda
from probanda import parallel, slr, study

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def cluster():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options, scheduler_kwargs={"dashboard": False}) as found:
        yield found


def everything(jobs):
    table = measured(300, 2, np.random.default_rng(0))
    validated = slr.validate(table, scorer="two-level", jobs=jobs)
    searched = validated.system.evaluate(
        known=table, questioned=table.gather_every(2), top=5, jobs=jobs
    )
    planned = study.plan(bound=0.05, items=[10, 20], jobs=jobs)
    responses = study.simulate(examiners=25, items_same=6, items_different=6, unanswered=0.2)
    analysed = study.analyse(responses, assigned_same=6, assigned_different=6, jobs=jobs)
    assert analysed.false_negative.crossed
    assert analysed.false_negative.inconclusive_correct.placebo
    return [each.to_dict() for each in (validated, searched, planned, analysed)]


def test_the_cluster_gives_the_serial_results(cluster, cli):
    with probanda.cluster(cluster.scheduler_address):
        assert os.getpid() not in set(parallel.run(lambda _: os.getpid(), range(4), None))
        spread = everything(None)
    assert spread == everything(1)
    line = "slr simulate normal -n 300000 --json"
    assert cli(line, "--scheduler", cluster.scheduler_address).json == cli(line).json


def test_killing_a_worker_part_way_changes_nothing(cluster):
    seen = []

    def kill_one(results, total, label):
        for index, result in enumerate(results):
            if index == 5:
                victim = next(iter(cluster.workers.values())).process.process
                seen.append((victim.pid, total))
                os.kill(victim.pid, 9)
            yield result

    token = parallel.watcher.set(kill_one)
    try:
        with probanda.cluster(cluster.scheduler_address):
            survived = slr.simulate("normal", 8_000_000)
    finally:
        parallel.watcher.reset(token)
    ((pid, tasks),) = seen
    assert tasks > 100
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert survived.to_dict() == slr.simulate("normal", 8_000_000, jobs=1).to_dict()


def test_an_unreachable_scheduler_is_refused(cli, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = cli(f"slr simulate normal --scheduler tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert done.status == 2
    assert "No Dask scheduler answers" in done.err
