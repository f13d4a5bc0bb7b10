"""Computing on a Dask cluster, which may lose its workers or its scheduler at any time."""

from collections.abc import Callable

from depthlift.core.errors import ClusterError, DepthliftError, needs_extra

CONNECT_SECONDS = 10
# How long work may wait while the cluster has no worker.
WORKER_SECONDS = 30


class Cluster:
    def __init__(self, address: str) -> None:
        with needs_extra("cluster", "`cluster`"):
            from distributed import Client
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach the cluster at {address}: {error}") from error
        self.threads = sum(self._client.nthreads().values())

    def run[Item, Product](self, work: Callable[[Item], Product], item: Item) -> Product:
        try:
            future = self._client.submit(work, item, pure=False)
            while True:
                try:
                    return future.result(WORKER_SECONDS)
                except TimeoutError:
                    if not self._client.nthreads():
                        raise ClusterError(
                            f"the cluster at {self._address} has no worker: start one, and rerun"
                        ) from None
        except DepthliftError:
            raise
        except Exception as error:
            reason = str(error) or type(error).__name__
            raise ClusterError(
                f"the cluster at {self._address} failed, and a rerun goes on from here: {reason}"
            ) from error

    def close(self) -> None:
        self._client.close()
