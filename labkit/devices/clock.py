"""The cost model: a host clock and a device clock, which meet whenever the host has to wait."""

from collections.abc import Callable
from typing import NamedTuple

from . import models
from .models import Model

# What can happen. The first four are also the lanes of a timeline.
HOST, WAIT, BUS, DEVICE, UPLOAD, DOWNLOAD, MALLOC, FREE = range(8)

Span = Callable[[int, float, float], None]


class Flops(NamedTuple):
    """The arithmetic in a matrix product. The model prices all other work by its bytes."""

    number: float = 0
    in_float64: bool = False


NO_FLOPS = Flops()


def host_seconds(size: float, flops: Flops = NO_FLOPS) -> float:
    """The modelled time of one NumPy call that moves `size` bytes."""
    rate = models.CPU_FLOAT32 / 2 if flops.in_float64 else models.CPU_FLOAT32
    return models.NUMPY_CALL + max(size / models.CPU_BANDWIDTH, flops.number / rate)


class Clock:
    """The device does one thing at a time, in order, so streams never overlap here."""

    def __init__(self, model: Model, span: Span | None = None) -> None:
        self.model = model
        self.host = 0.0
        self.device = 0.0  # when everything queued so far will be done
        self._span = span

    def advance(self, kind: int, size: int, flops: Flops) -> float:
        """Let one thing happen, and return its own cost, leaving out any wait for others."""
        model = self.model
        if kind == DEVICE:
            compute = flops.number / (model.float64 if flops.in_float64 else model.float32)
            busy = size / model.bandwidth
            busy = compute if compute > busy else busy  # max() would cost as much as all the rest
            self.host += models.CALL
            self._queue(DEVICE, busy)
            return busy if busy > models.CALL else models.CALL
        if kind == DOWNLOAD:
            busy = models.READ_BACK + size / model.bus
            self._queue(BUS, busy)
            self.wait(self.device)
            return busy
        if kind == UPLOAD:
            # CuPy first copies to pinned memory, which lets the host carry on during the transfer.
            staging = models.CALL + 2 * size / models.CPU_BANDWIDTH
            self.host += staging
            self._queue(BUS, size / model.bus)
            return staging + size / model.bus
        if kind in (WAIT, FREE):  # the driver frees memory only once the device is idle
            self.wait(self.device)
        if kind == WAIT:
            return 0.0
        cost = host_seconds(size, flops) if kind == HOST else models.MALLOC
        self.host += cost
        return cost

    def wait(self, until: float) -> None:
        if until > self.host:
            if self._span:
                self._span(WAIT, self.host, until)
            self.host = until

    def _queue(self, lane: int, seconds: float) -> None:
        start = self.host if self.host > self.device else self.device
        self.device = start + seconds
        if self._span:
            self._span(lane, start, self.device)
