"""Large intermediate arrays that need not exist."""

from collections.abc import Iterator

from ..measure.operations.steps import Step
from . import kinds
from .run import Run, Suspect

CAUSE, LAB = "temporaries", "batchnorm"
# Smaller ones stay in the cache. One or two large ones are ordinary NumPy, unless they are huge.
LARGE, BLOWN_UP, HUGE = 2 * 2**20, 4 * 2**20, 16 * 2**20
SEVERAL = 3
GROWTH = 4
EXPANDERS = kinds.names("tile repeat outer meshgrid indices kron diag eye identity")


def suspects(run: Run) -> Iterator[Suspect]:
    dead = [step for step in run.steps if step.made > step.kept and _bytes(step) >= LARGE]
    for step in dead:
        if _bytes(step) >= BLOWN_UP and (chain := _blown_up(run, step)):
            yield Suspect(
                step,
                [step, *chain],
                f"built a {' × '.join(f'{n:,}' for n in step.result.arrays()[0].shape)} array "
                f"of {_bytes(step) / 1e6:,.1f} MB that was only a step towards a smaller result",
                "Get the result directly, with a matrix product, `einsum` or broadcasting, or work "
                "through it in blocks.",
            )
    yield from _inside_reductions(run)
    needless = [step for step in dead if _is_needless(run, step)]
    passes = _with_reused(run, needless)
    # CuPy's pool has a huge array ready, and on the host it costs a fault for every page.
    huge = [step for step in needless if _bytes(step) >= HUGE and not kinds.on_device(step)]
    if len(passes) >= SEVERAL or huge:
        count = sum(step.made - step.kept for step in needless)
        size = sum(_bytes(step) * (step.made - step.kept) for step in needless)
        last = [
            s for s in run.downstream(passes, lambda _: False) if s.made and kinds.is_arithmetic(s)
        ]
        yield Suspect(
            run.costliest(passes),
            list(dict.fromkeys([*passes, *last])),
            f"made {kinds.several(count, 'large intermediate array')}, {size / 1e6:,.1f} MB in all",
            "Work in place with `out=` or `+=`, do the arithmetic on small operands first, or "
            "make it one pass with `labkit.fuse`.",
            waste=0.5,
        )


def _inside_reductions(run: Run) -> Iterator[Suspect]:
    for step in run.steps:
        is_list = bool(step.inputs) and step.inputs[0].kind == "items" and step.inputs[0].size > 2
        each = step.allocated_bytes // max(1, step.hits)
        if is_list and step.name in kinds.REDUCTIONS and each >= BLOWN_UP:
            yield Suspect(
                step,
                [step],
                f"`{step.name}` copied a list into one array of about {each / 1e6:,.1f} MB first",
                "Accumulate the pieces in place, one by one, or keep them in one array throughout.",
            )
        elif (
            step.name in kinds.REDUCTIONS
            and not kinds.on_device(step)
            and each - _bytes(step) >= HUGE
        ):
            yield Suspect(
                step,
                [step],
                f"`{step.name}` made about {each / 1e6:,.1f} MB of arrays, only to reduce them",
                "Write the reduction with `@` or `einsum`, or work through the data in blocks.",
                waste=0.5,
            )


def _bytes(step: Step) -> int:
    return max((array.nbytes for array in step.result.arrays()), default=0)


def _blown_up(run: Run, step: Step) -> list[Step]:
    """The steps that carry a result far larger than its inputs, if they end by shrinking it."""
    size = step.result.arrays()[0].size
    stored = [array.memory[1] // array.dtype.itemsize for array in step.arrays()]
    sizes = map(min, stored, (array.size for array in step.arrays()))  # a window is no bigger
    if GROWTH * max(sizes, default=0) > size:
        return []
    chain = run.downstream([step], lambda s: kinds.is_arithmetic(s) or kinds.is_copy(s))
    chain = [s for s in chain if any(a.memory[1] >= size for a in s.arrays())]
    if step.name in kinds.PRODUCTS:  # the fastest way to all the pairs, if they are all wanted
        direct = run.users[step]
        is_wasted = bool(direct) and all(
            s.name in ("diag", "diagonal", "trace") or GROWTH * s.elements <= step.elements
            for s in direct
        )
        return direct if is_wasted else []
    is_plain = kinds.is_arithmetic(step) or kinds.is_copy(step) or step.name in EXPANDERS
    ends = [s for s in chain if GROWTH * s.result.size <= size]
    is_kept = any(s.kept and s.result.size >= size for s in chain)
    if step.name in EXPANDERS and chain and not ends:  # broadcasting would have done
        return (
            chain if step.name != "outer" and all(map(kinds.is_arithmetic, run.users[step])) else []
        )
    return chain if (is_plain or step.name == "index") and ends and not is_kept else []


def _is_needless(run: Run, step: Step) -> bool:
    """Whether working in place, or not copying, would do without it."""
    users = [user for user in run.users[step] if kinds.works(user)]
    if step.result.dtype == bool or kinds.is_transfer(step):
        return False
    if kinds.is_copy(step) and step.arrays():
        given = step.arrays()[0]
        is_same = given.dtype == step.result.dtype and _order(given.strides) == _order(
            step.result.strides
        )
        # A copy that is then written to is there to protect its original.
        return (
            (is_same or step.name == "flatten")
            and bool(users)
            and not any(
                user.in_place and user.result.memory == step.result.memory for user in users
            )
        )
    if step.name in ("zeros_like", "ones_like", "full_like", "zeros", "ones", "full"):
        return step.hits > 1 or (bool(users) and not any(user.in_place for user in users))
    if not (kinds.is_arithmetic(step) or step.name in (*kinds.JOINS, *EXPANDERS, "roll", "diff")):
        return False
    return all(
        kinds.is_arithmetic(user) or user.name in (*kinds.REDUCTIONS, "store", "diff", "roll")
        for user in users
    ) and (bool(users) or step.hits > 1)


def _order(strides: tuple[int, ...]) -> list[int]:
    return sorted(range(len(strides)), key=strides.__getitem__)


def _with_reused(run: Run, steps: list[Step]) -> list[Step]:
    """And the operators that NumPy let reuse these temporaries, each a pass of its own."""

    def reuses(step: Step) -> bool:
        return step.reused_temporary

    return [*steps, *(step for step in run.downstream(steps, reuses) if reuses(step))]
