"""Small jobs keep to one core, unless more are asked for."""

import numpy as np
import pytest
from helpers import measured
from threadpoolctl import threadpool_info, threadpool_limits

from probanda import parallel, slr, study


@pytest.fixture
def spread(monkeypatch):
    """The cores that work was spread over, where None is all of them."""
    seen = set()
    monkeypatch.setattr(
        parallel, "_spread", lambda work, tasks, jobs: seen.add(jobs) or map(work, tasks)
    )
    return seen


@pytest.mark.parametrize(
    ("sources", "options", "cores"),
    [
        (20, {}, set()),
        (20, {"jobs": 2}, {2}),
        (1200, {}, {None}),
        (10, {"scorer": "forest"}, {None}),
    ],
)
def test_a_fit(spread, sources, options, cores):
    slr.fit(measured(sources, 3, np.random.default_rng(0)), **options)
    assert spread == cores


@pytest.mark.parametrize(("sources", "cores"), [(20, set()), (1200, {None})])
def test_a_validation(spread, sources, cores):
    slr.validate(measured(sources, 3, np.random.default_rng(0)), scorer="euclidean")
    assert spread == cores


@pytest.mark.parametrize(("examiners", "cores"), [(20, set()), (200, {None})])
def test_a_study(spread, examiners, cores):
    study.analyse(study.simulate(examiners=examiners), models="naive")
    assert spread == cores


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_task_has_one_thread_for_linear_algebra(jobs):
    def threads(_=None):
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        if not threads():
            pytest.skip("this machine's BLAS takes no limit")
        assert list(parallel.run(threads, range(2), jobs)) == [{1}, {1}]
        assert threads() == {2}
