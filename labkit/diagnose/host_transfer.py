"""Data crosses the bus needlessly."""

from collections.abc import Iterator

from ..measure.operations.steps import Step
from . import kinds
from .host_sync import LARGEST_VALUE
from .run import Run, Suspect

CAUSE, LAB = "host-transfer", "relu"
REPEATS, MANY_PIECES = 3, 10
SMALL_PIECE = 2**18  # bytes; up to here, starting a transfer costs about as much as its data
LARGE = 2**16


def suspects(run: Run) -> Iterator[Suspect]:
    yield from _round_trips(run)
    for where in ("to device", "to host"):
        for place, operations in run.operations(where).items():
            count, size = sum(op.count for op in operations), sum(op.bytes for op in operations)
            if where == "to host" and size <= LARGEST_VALUE * count:
                continue
            is_transfer = kinds.is_upload if where == "to device" else kinds.is_download
            on_line = run.on_line.get(place, [])
            steps = [step for step in on_line if is_transfer(step)]
            if found := _why_needless(run, steps, count, size):
                why, fix, more = found
                direction = "to the device" if where == "to device" else "to the host"
                yield Suspect(
                    run.lines[place],
                    list(dict.fromkeys([*(steps or filter(kinds.on_device, on_line)), *more])),
                    f"sent {size:,} bytes {direction}, in {kinds.several(count, 'transfer')}{why}",
                    fix,
                    explains=run.whole_loop(on_line),
                    extra_seconds=sum(op.modelled_seconds for op in operations) * (not on_line),
                )


def _round_trips(run: Run) -> Iterator[Suspect]:
    uploads = run.operations("to device")
    for step in run.steps:
        if not kinds.is_download(step) or step.arrays()[0].nbytes <= LARGEST_VALUE:
            continue
        later = run.downstream([step], lambda s: not kinds.on_device(s))
        if back := [s for s in later if kinds.on_device(s) and (s.file, s.line) in uploads]:
            size = step.elements * step.arrays()[0].dtype.itemsize
            fetched = [s for user in later for s in user.sources if kinds.is_download(s)]
            on_host = [s for s in later if not kinds.on_device(s)]
            yield Suspect(
                step,
                list(dict.fromkeys([step, *fetched, *on_host, *back])),
                f"fetched {size:,} bytes to the host, and line {back[0].line} sent the result back",
                "Do that step on the device, with the array's own module.",
                explains=run.whole_loop([step]),
            )


def _why_needless(
    run: Run, steps: list[Step], count: int, size: int
) -> tuple[str, str, list[Step]] | None:
    for step in steps:
        if step.hits >= REPEATS and step.repeated >= step.hits / 2:
            return ", the same array each time", "Move it once, before the loop.", []
        if size >= LARGE and kinds.is_upload(step) and (makers := _made_from_nothing(step)):
            return ", of values just made on the host", "Make them on the device instead.", makers
        if size >= LARGE and (users := _only_shrunk(run, step)):
            fix = "Reduce or slice first, and move only that."
            return ", though only a small result was needed", fix, users
    if count >= MANY_PIECES and size <= SMALL_PIECE * count:
        return "", "Move it all in one transfer, outside the loop.", []
    if (
        count >= REPEATS
        and steps
        and all(kinds.is_download(s) and s.kept < s.hits / 2 for s in steps)
    ):
        users = run.downstream(steps, lambda s: not kinds.on_device(s))
        if any(kinds.is_arithmetic(user) for user in users):
            return (
                ", to work on them there",
                "Do that work on the device, and fetch its result.",
                users,
            )
    return None


def _made_from_nothing(step: Step) -> list[Step]:
    """The host's steps behind an upload, if none of them read the function's data."""
    makers = [step]
    for maker in makers:
        if any(array.origin is None and array.size > 64 for array in maker.arrays()):
            return []
        makers += [source for source in maker.sources if source not in makers]
    is_own = all(
        "." not in s.name and s.name not in ("load", "loadtxt", "fromfile") for s in makers
    )
    is_from_list = any(s.name in kinds.CONVERSIONS and not s.arrays() for s in makers)
    return (
        makers[1:]
        if is_own and not is_from_list and not any(map(kinds.on_device, makers[1:]))
        else []
    )


def _only_shrunk(run: Run, step: Step) -> list[Step]:
    """The users of a transfer, if they keep little of it and could have come before it."""
    if step.kept:
        return []
    if kinds.is_upload(step):  # a reduction is work for the device, and a slice is not
        users = run.users[step]
        read = sum(user.elements for user in users)
        return users if all(u.name == "index" for u in users) and 4 * read <= step.elements else []
    users = run.downstream([step], lambda s: kinds.is_arithmetic(s) or kinds.is_copy(s))
    ends = [user for user in users if not (kinds.is_arithmetic(user) or kinds.is_copy(user))]
    if any(end.name.startswith(("numba.", "labkit.")) for end in ends):
        return []  # a compiled loop may write a large result into one of its arguments
    is_small = all(
        "." not in end.name and end.result.dtype is not None and 4 * end.result.size <= step.size
        for end in ends
        if kinds.works(end) or end.name == "index"
    )
    is_small = is_small or all(end.result.kind == "items" and end.made for end in ends)
    is_kept = any(user.kept and 4 * user.result.size > step.size for user in users)
    return users if ends and is_small and not is_kept else []
