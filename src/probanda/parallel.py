"""The one place where work is spread over cores, or over a Dask cluster.

Each task carries its own seed and results come back in order, so no result depends on the number
of workers. The tasks spend their time in NumPy and scikit-learn, which release the interpreter
lock, so local workers are threads.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

lazy from joblib import Parallel, delayed, parallel_config
lazy from threadpoolctl import threadpool_limits

from probanda.errors import InputError

CONNECT_SECONDS = 5

# Wraps (results, total, label) to show progress. Only the command line sets it.
watcher: ContextVar[Callable[[Iterator[Any], int, str], Iterator[Any]] | None] = ContextVar(
    "watcher", default=None
)
_on_cluster = ContextVar("on_cluster", default=False)


def run[Task, Out](
    work: Callable[[Task], Out], tasks: Sequence[Task], jobs: int | None, label: str = ""
) -> Iterator[Out]:
    """Yield ``work(task)`` for each task in order. ``jobs=None`` uses every core."""
    if len(tasks) < 2:
        return map(work, tasks)
    serial = jobs == 1 and not _on_cluster.get()
    results = _with_one_blas_thread(map(work, tasks) if serial else _spread(work, tasks, jobs))
    watch = watcher.get()
    return watch(results, len(tasks), label) if watch and label else results


def suited(jobs: int | None, small: bool) -> int | None:
    """By default one core for small arrays, on which threads mostly wait for each other."""
    return 1 if jobs is None and small else jobs


def local_cores(jobs: int | None) -> AbstractContextManager[Any]:
    """Within this block, scikit-learn spreads the trees of one forest over threads."""
    return parallel_config("threading", n_jobs=jobs or -1)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Within this block, parallel work goes to the Dask scheduler at ``address``.

    The workers receive your data, and need the same version of Probanda.

    Parameters
    ----------
    address
        The scheduler's address.

    Examples
    --------
    >>> with probanda.cluster("tcp://127.0.0.1:8786"):  # doctest: +SKIP
    ...     study.plan(bound=0.01)
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. Install Probanda with its [dask] extra.") from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS))
        except OSError, ValueError:
            raise InputError(
                f"No Dask scheduler answers at {address}. Check the address, or start one with "
                "`dask scheduler`."
            ) from None
        try:
            client.wait_for_workers(1, timeout=2 * CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} has no workers. Start one: `dask worker {address}`."
            ) from None
        stack.callback(_on_cluster.reset, _on_cluster.set(True))
        yield


def _spread[Task, Out](
    work: Callable[[Task], Out], tasks: Sequence[Task], jobs: int | None
) -> Iterator[Out]:
    backend, workers = ("dask", -1) if _on_cluster.get() else ("threading", jobs or -1)
    with parallel_config(backend):
        pool = Parallel(workers, return_as="generator")
    # Dask would store a bare argument on one worker, and lose it with that worker.
    yield from pool(delayed(partial(work, task))() for task in tasks)


def _with_one_blas_thread[Out](results: Iterator[Out]) -> Iterator[Out]:
    """Its own threads would add in another order, and so change the last digits."""
    with threadpool_limits(1, "blas"):
        yield from results
