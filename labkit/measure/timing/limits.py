"""The least time that this machine could take, by its copy bandwidth and its matmul rate."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...devices import Device
from ..data import Limit
from ..running.arguments import Arguments
from ..running.call import Call
from ..running.session import Session
from .rounds import turn

TURNS, SECONDS_A_TURN = 9, 0.004
SIDE = {"cpu": 384, "gpu": 4096}


def limit(
    session: Session,
    device: Device,
    dtype: str,
    moved: int,
    operations: int,
    in_products: bool = False,
) -> Limit:
    """For work that cannot avoid moving these bytes and doing these operations."""
    if device.model is not None:
        bandwidth, rate = device.model.bandwidth, getattr(device.model, dtype)
    else:
        session.progress("Measuring the machine's limits")
        bandwidth = copy_bandwidth(session, device, moved)
        rate = matmul_rate(session, device, dtype)
    by_copying, by_arithmetic = moved / bandwidth, operations / rate
    return Limit(
        kind="matmul rate" if by_arithmetic > by_copying else "copy bandwidth",
        seconds=max(by_copying, by_arithmetic),
        bytes=moved,
        flops=operations if in_products else 0,
        bandwidth=bandwidth,
        rate=rate,
        timing="modelled" if device.model else "measured",
        operations=operations,
    )


def copy_bandwidth(session: Session, device: Device, moved: int) -> float:
    """Bytes read and written a second, by a copy of that size: a small one stays in the cache."""
    source = np.ones(max(1, moved // 2), np.uint8)
    with device.borrowed() as xp:
        target = xp.ones(source.shape, np.uint8)
    return 2 * source.nbytes / _seconds(session, device, lambda x: xp.copyto(target, x), source)


def matmul_rate(session: Session, device: Device, dtype: str) -> float:
    side = SIDE[device.name]
    with device.borrowed() as xp:
        square, out = np.ones((side, side), dtype), xp.empty((side, side), dtype)
    return 2 * side**3 / _seconds(session, device, lambda x: x.dot(x, out), square)


def _seconds(session: Session, device: Device, function: Callable[[Any], Any], x: Any) -> float:
    """The best turn: a slow spell of the machine is not its limit."""
    call = Call("limit", function, Arguments((x,), None, device), session)
    return min(turn(call, SECONDS_A_TURN) for _ in range(TURNS))
