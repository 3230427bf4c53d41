"""What a lab and its panels share: the settings, the latest result, and the run that makes one."""

import threading
from collections.abc import Callable, Sequence

from ..measure.running.session import Session
from ..measure.timing import heap
from . import run
from .experiment import Experiment
from .result import LabResult
from .run import Settings


class LabState:
    """The base of Lab. Its names begin with an underscore where they are not for a lab's user."""

    def __init__(self, experiments: Sequence[Experiment], settings: Settings) -> None:
        self._experiments = {each.name: each for each in experiments}
        self._settings = settings
        self._result: LabResult | None = None
        self._running = threading.RLock()

    @property
    def result(self) -> LabResult:
        """The latest comparison. If there is none, the lab runs now."""
        with self._running:  # waits for a run that is under way
            latest = self._result
        return latest or self._run(self._settings, Session(), lambda _: None)

    @property
    def _experiment(self) -> Experiment:
        return self._experiments[self._settings.experiment].on(self._settings.device)

    def _run(
        self, settings: Settings, session: Session, show: Callable[[LabResult], None]
    ) -> LabResult:
        """A run that fails or is stopped leaves the lab's settings and result as they were."""
        with session.running(), self._running:
            experiment = self._experiments[settings.experiment].on(settings.device)
            try:
                result = run.run(experiment, settings, show)
            finally:
                heap.give_back()
            self._settings, self._result = settings, result
            show(result)
        return result

    def __str__(self) -> str:
        return repr(self.result)
