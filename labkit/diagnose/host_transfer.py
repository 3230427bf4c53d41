"""Data crosses the bus needlessly."""

from collections.abc import Iterator

from ..measure.operations.record import Operation
from . import traits
from .host_sync import LARGEST_VALUE
from .run import Run, Suspect

CAUSE, LAB = "host-transfer", "relu"
REPEATS, MANY_PIECES = 3, 10
SMALL_PIECE = 2**18  # bytes; up to here, starting a transfer costs about as much as its data
LARGE = 2**16


def suspects(run: Run) -> Iterator[Suspect]:
    yield from _round_trips(run)
    for where in ("to device", "to host"):
        for place, entries in run.timeline_entries(where).items():
            count, size = (
                sum(entry.count for entry in entries),
                sum(entry.bytes for entry in entries),
            )
            if where == "to host" and size <= LARGEST_VALUE * count:
                continue
            is_transfer = traits.is_upload if where == "to device" else traits.is_download
            on_line = run.on_line.get(place, [])
            operations = [operation for operation in on_line if is_transfer(operation)]
            if found := _why_needless(run, operations, count, size):
                why, fix, more = found
                direction = "to the device" if where == "to device" else "to the host"
                yield Suspect(
                    run.lines[place],
                    list(
                        dict.fromkeys([*(operations or filter(traits.on_device, on_line)), *more])
                    ),
                    f"sent {size:,} bytes {direction}, in {traits.several(count, 'transfer')}{why}",
                    fix,
                    explains=run.whole_loop(on_line),
                    extra_seconds=0
                    if on_line
                    else sum(entry.modelled_seconds for entry in entries),
                )


def _round_trips(run: Run) -> Iterator[Suspect]:
    uploads = run.timeline_entries("to device")
    for operation in run.operations:
        if not traits.is_download(operation) or operation.arrays()[0].nbytes <= LARGEST_VALUE:
            continue
        later = run.downstream([operation], lambda op: not traits.on_device(op))
        if back := [op for op in later if traits.on_device(op) and (op.file, op.line) in uploads]:
            size = operation.elements * operation.arrays()[0].dtype.itemsize
            fetched = [op for user in later for op in user.sources if traits.is_download(op)]
            on_host = [op for op in later if not traits.on_device(op)]
            yield Suspect(
                operation,
                list(dict.fromkeys([operation, *fetched, *on_host, *back])),
                f"fetched {size:,} bytes to the host, and line {back[0].line} sent the result back",
                "Do that step on the device, with the array's own module.",
                explains=run.whole_loop([operation]),
            )


def _why_needless(
    run: Run, operations: list[Operation], count: int, size: int
) -> tuple[str, str, list[Operation]] | None:
    for operation in operations:
        if operation.hits >= REPEATS and operation.repeated >= operation.hits / 2:
            return ", the same array each time", "Move it once, before the loop.", []
        if (
            size >= LARGE
            and traits.is_upload(operation)
            and (makers := _made_from_nothing(operation))
        ):
            return ", of values just made on the host", "Make them on the device instead.", makers
        if size >= LARGE and (users := _only_shrunk(run, operation)):
            fix = "Reduce or slice first, and move only that."
            return ", though only a small result was needed", fix, users
    if count >= MANY_PIECES and size <= SMALL_PIECE * count:
        return "", "Move it all in one transfer, outside the loop.", []
    if (
        count >= REPEATS
        and operations
        and all(traits.is_download(op) and op.kept < op.hits / 2 for op in operations)
    ):
        users = run.downstream(operations, lambda op: not traits.on_device(op))
        if any(traits.is_arithmetic(user) for user in users):
            return (
                ", to work on them there",
                "Do that work on the device, and fetch its result.",
                users,
            )
    return None


def _made_from_nothing(operation: Operation) -> list[Operation]:
    """The host's operations behind an upload, if none of them read the function's data."""
    makers = [operation]
    for maker in makers:
        if any(array.origin is None and array.size > 64 for array in maker.arrays()):
            return []
        makers += [source for source in maker.sources if source not in makers]
    is_own = all(
        "." not in op.name and op.name not in ("load", "loadtxt", "fromfile") for op in makers
    )
    is_from_list = any(traits.converts(op) and not op.arrays() for op in makers)
    return (
        makers[1:]
        if is_own and not is_from_list and not any(map(traits.on_device, makers[1:]))
        else []
    )


def _only_shrunk(run: Run, operation: Operation) -> list[Operation]:
    """The users of a transfer, if they keep little of it and could have come before it."""
    if operation.kept:
        return []
    if traits.is_upload(operation):  # a reduction is work for the device, and a slice is not
        users = run.users[operation]
        read = sum(user.elements for user in users)
        return (
            users
            if all(u.name == "index" for u in users) and 4 * read <= operation.elements
            else []
        )
    users = run.downstream([operation], lambda op: traits.is_arithmetic(op) or traits.is_copy(op))
    ends = [user for user in users if not (traits.is_arithmetic(user) or traits.is_copy(user))]
    if any(end.name.startswith(("numba.", "labkit.")) for end in ends):
        return []  # a compiled loop may write a large result into one of its arguments
    is_small = all(
        "." not in end.name
        and end.result.dtype is not None
        and 4 * end.result.size <= operation.size
        for end in ends
        if traits.works(end) or end.name == "index"
    )
    is_small = is_small or all(end.result.kind == "items" and end.made for end in ends)
    is_kept = any(user.kept and 4 * user.result.size > operation.size for user in users)
    return users if ends and is_small and not is_kept else []
