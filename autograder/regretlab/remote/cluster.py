"""Grade submissions on a Dask cluster. This process alone writes results and the gradebook."""

import functools
import logging
import uuid
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from distributed import Client, Future, KilledWorker, Security, wait

from regretkit.reading.layout import notebook_layouts
from regretlab.errors import GraderError, RegretlabError
from regretlab.grading.setup import Setup
from regretlab.intake.folder import Submission
from regretlab.remote.bundle import pack
from regretlab.remote.cluster_plugins import Station, Sweeper, grade_at_station
from regretlab.remote.versions import difference, versions
from regretlab.result.store import Graded
from regretlab.result.ungraded import ungraded

_AHEAD = 2  # submissions in flight for each thread of the cluster
_LOOK_SECONDS = 2
_FETCH_SECONDS = 120


@dataclass(frozen=True)
class Cluster:
    """`patience` is how many seconds to wait for the scheduler, or for its first worker."""

    address: str
    ca_file: Path | None
    cert: Path | None
    key: Path | None
    patience: float

    def __post_init__(self) -> None:
        if not self.address.startswith("tls://"):
            raise RegretlabError(
                f"{self.address} is not a TLS address, and the workers are sent the answers. "
                "Start the scheduler with TLS, and give its address as tls://HOST:PORT."
            )
        if not (self.ca_file and self.cert):
            raise RegretlabError(
                "--scheduler needs certificates. Give --tls-ca-file and --tls-cert."
            )

    @contextmanager
    def graders(
        self, setup: Setup, submissions: Iterable[Submission]
    ) -> Iterator[Iterator[Graded]]:
        with _quietly(), self._connect() as client:
            name = f"regretlab-{uuid.uuid4().hex}"
            with self._plain_failures():
                self._threads(client)
                self._check_machines(client)
                client.register_plugin(Sweeper(name, client.id))
                client.register_plugin(Station(name, pack(setup), setup.assignment, versions()))
            try:
                with self._plain_failures():
                    batch = _Batch(client, name, setup, iter(submissions))
                    batch.top_up(self._threads(client))
                yield self._outcomes(client, batch)
            finally:
                # Without a connection this falls to the Sweeper, or to each worker as it closes.
                with suppress(OSError):
                    if client.status == "running":
                        client.unregister_worker_plugin(name)

    def _outcomes(self, client: Client, batch: "_Batch") -> Iterator[Graded]:
        with self._plain_failures():
            while batch.running:
                yield from batch.finished()
                batch.top_up(self._threads(client))

    def _connect(self) -> Client:
        security = Security(
            require_encryption=True,
            tls_ca_file=str(self.ca_file),
            tls_client_cert=str(self.cert),
            tls_client_key=self.key and str(self.key),
        )
        try:
            security.get_connection_args("client")
        except OSError as error:
            raise RegretlabError(
                f"The TLS files cannot be used: {error}. Give PEM files, and the key that "
                "belongs to the certificate."
            ) from None
        try:
            return Client(
                self.address, security=security, timeout=self.patience, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise RegretlabError(
                f"The scheduler at {self.address} cannot be reached: {_root_cause(error)}. Check "
                "the address, that it is running, and that it uses the same certificate authority."
            ) from None

    def _threads(self, client: Client) -> int:
        """How many the cluster has now. Workers may come and go during a batch."""
        if client.status != "running":
            raise CancelledError
        try:
            client.wait_for_workers(1, timeout=self.patience)
        except TimeoutError:
            raise RegretlabError(
                f"The scheduler at {self.address} has had no workers for {self.patience:g} s. "
                "Start one with `dask worker`, or raise --wait, then grade again."
            ) from None
        return max(1, sum(client.nthreads().values()))

    def _check_machines(self, client: Client) -> None:
        """Before any of them is sent the bundle."""
        workers = client.run(versions, on_error="return")
        try:
            scheduler = client.run_on_scheduler(versions)
        except (ImportError, AttributeError) as error:
            scheduler = error
        ours = versions()
        for address, theirs in {self.address: scheduler, **workers}.items():
            if not address.startswith("tls://"):
                raise RegretlabError(f"The worker at {address} has no TLS. Restart it with TLS.")
            if isinstance(theirs, OSError):  # it has just left
                continue
            if problem := difference(ours, theirs if isinstance(theirs, dict) else {}):
                raise RegretlabError(f"{address}: {problem}")

    @contextmanager
    def _plain_failures(self) -> Iterator[None]:
        try:
            yield
        except (CancelledError, OSError) as error:
            if isinstance(error, OSError) and error.filename:  # a file here, not the network
                raise
            raise RegretlabError(
                f"The connection to the scheduler at {self.address} was lost. Finished results "
                "are kept; start it and grade again."
            ) from None


class _Batch:
    """The submissions in flight. The rest stay on disk until there is room for them."""

    def __init__(
        self, client: Client, name: str, setup: Setup, waiting: Iterator[Submission]
    ) -> None:
        self.running: dict[Future, str] = {}
        self._client, self._name, self._setup, self._waiting = client, name, setup, waiting

    def top_up(self, threads: int) -> None:
        for submission in islice(self._waiting, max(0, _AHEAD * threads - len(self.running))):
            # Bound here, or Dask would search the submission for task keys.
            task = functools.partial(grade_at_station, self._name, submission)
            future = self._client.submit(task, key=f"grade-{uuid.uuid4().hex}")
            self.running[future] = submission.student

    def finished(self) -> Iterator[Graded]:
        """Whatever finishes in the next moment, which may be nothing."""
        with suppress(TimeoutError):  # also from a fetch, if the only copy died with its worker
            with self._client.as_current():
                done = wait(list(self.running), _LOOK_SECONDS, "FIRST_COMPLETED").done
            for future in done:
                graded = self._fetch(future)
                del self.running[future]
                future.release()
                yield graded

    def _fetch(self, future: Future) -> Graded:
        try:
            return future.result(_FETCH_SECONDS)
        except KilledWorker:
            cause = "Each Dask worker that took this submission died. See the workers' logs."
            layouts, student = notebook_layouts(self._setup.handout), self.running[future]
            return ungraded(layouts, student, self._setup.assignment, "error", cause)
        except (RegretlabError, CancelledError, OSError):
            raise
        except Exception as error:  # such as a worker that joined late and cannot load the task
            raise GraderError(f"A Dask worker failed with {error!r}. See its log.") from None


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs tracebacks for failures that are reported here in one line."""
    log = logging.getLogger("distributed")
    silence, handlers = logging.NullHandler(), log.handlers
    log.handlers = [silence]
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        log.handlers = handlers


def _root_cause(error: BaseException) -> str:
    return _root_cause(error.__cause__) if error.__cause__ else str(error) or "no answer"
