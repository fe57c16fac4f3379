"""The workers of a Dask cluster. This needs the `cluster` extra."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from pestolab.errors import InputError
from pestolab.experiments.sweeps.measure import RunRecord, measure, reason
from pestolab.experiments.sweeps.schedule import Batch
from pestolab.experiments.sweeps.workers import Pending

CONNECT_SECONDS = 10.0


@dataclass(frozen=True, eq=False)
class ClusterWorker:
    """One thread of one Dask worker."""

    executor: Executor

    def submit(self, batch: Batch, keep_basis: bool) -> Pending:
        # Other threads share the worker's cache, so it is left to evict by itself.
        return self.executor.submit(measure, batch)

    def result(self, future: Pending) -> list[RunRecord]:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker as error:
            raise BrokenExecutor from error
        except CancelledError as error:
            raise ConnectionError("lost the connection to the Dask scheduler") from error

    def abandon(self, future: Pending) -> None:
        future.cancel()


@contextmanager
def cluster_workers(address: str) -> Iterator[list[ClusterWorker]]:
    """The workers that the scheduler at `address` has now."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'pestolab[cluster]'") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {reason(error)}") from error
    with client:
        threads = client.nthreads()
        if not threads:
            raise InputError(f"the Dask scheduler at {address} has no workers")
        _check_release(client)
        yield [
            ClusterWorker(client.get_executor(workers=name, allow_other_workers=True, pure=False))
            for name, count in threads.items()
            for _ in range(count)
        ]


def _check_release(client: Any) -> None:
    ours = version("pestolab")
    try:
        same = set(client.run(version, "pestolab").values()) == {ours}
    except PackageNotFoundError:
        same = False
    if not same:
        raise InputError(f"every Dask worker needs pestolab {ours} installed")
