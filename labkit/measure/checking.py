"""Whether several versions of a function do the same as the first, which is the baseline."""

import functools
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

from .agreement.effects import EffectsAgreement, compare_effects, names_that_differ
from .agreement.outcomes import Agreement, Snapshot, agreement, snapshot
from .agreement.tolerance import Tolerance
from .running import memory
from .running.call import Call, Outcome
from .running.held_data import HeldData
from .running.naming import as_written, listed
from .warm_up import Behaviour, WarmUp, behaviour, warm_up

# A random function with few outcomes can repeat itself by chance.
MOST_REPEATS = 30
REPEAT_SECONDS = 0.2
NOTHING_TO_COMPARE = (
    "The baseline returns nothing and changes nothing that labkit can see, so there was nothing "
    "to compare."
)


@dataclass(frozen=True)
class Check:
    warm_up: WarmUp
    difference: str | None  # the first that was found
    is_complete: bool  # whether everything could be compared
    notes: tuple[str, ...]


class Variation(NamedTuple):
    """How the baseline differs from itself when it starts from the same data."""

    outcome: Agreement
    held_data: frozenset[str] = frozenset()

    @property
    def is_found(self) -> bool:
        return bool(self.outcome.differences or self.held_data)


def check_versions(calls: list[Call], held: HeldData, tolerance: Tolerance) -> list[Check]:
    """Each version's first call starts from the data as the user left it."""
    baseline = Baseline(calls[0], held, tolerance)
    others = [baseline.check(call) for call in calls[1:]]
    return [baseline.own_check(), *others]


class Baseline:
    def __init__(self, call: Call, held: HeldData, tolerance: Tolerance) -> None:
        self._held, self._tolerance = held, tolerance
        self._warm_up, self._first, second = warm_up(call, held, tolerance)
        self._call = self._warm_up.call
        self._second_effects = second.effects
        self._reached_so_far = set(self._first.effects.reached)
        self._like_caches = set(self._first.effects.like_caches)
        self._variation = Variation(self._warm_up.repeat)
        # A baseline's results may change from call to call only because its data does, as a
        # recurrent layer's do. Its second result is then kept, to compare second calls with.
        self._second_if_stateful: Snapshot | None = None
        if self._variation.is_found and self._first.effects.changes:
            self._variation = self._look_for_variation()
            self._second_if_stateful = None if self._variation.is_found else second.snapshot

    def own_check(self) -> Check:
        notes = []
        if self._variation.outcome.differences:
            notes.append(
                f"{self._call.name} gives different results on each call, so those values were not "
                "compared, only their shapes. Seed or reset it with setup= to compare them."
            )
        if self._variation.held_data:
            names = listed(sorted(self._variation.held_data))
            notes.append(
                f"{self._call.name} leaves other values in {names} each time, so those were not "
                "compared. Seed it with setup= to compare them."
            )
        is_complete = self._held.is_complete and not self._variation.is_found
        return Check(self._warm_up, None, is_complete, tuple(notes))

    def check(self, call: Call) -> Check:
        reached = self._held.reachable.reached_by(call)
        shared = reached & self._reached_so_far
        self._reached_so_far |= reached
        self._held.put_back(shared)
        if not self._held.contents_if_changed(shared & self._like_caches):
            return self._check(call)
        # An earlier version has left something like a cache, from which this one could take the
        # right answer without computing it. A flag or a count may belong with that, so all go back.
        with self._held.including_other_state(reached | self._first.effects.reached):
            self._held.put_back(shared)
            return self._check(call)

    def _check(self, call: Call) -> Check:
        warmed, first, second = warm_up(call, self._held, self._tolerance)
        self._like_caches |= first.effects.like_caches
        agreed, effects = self._compare(first)
        spoils_baseline = bool(effects.overwritten) and self._depends_on_what_was_changed()
        doubts = agreed.differences, effects.differences, warmed.repeat.differences, spoils_baseline
        if any(doubts) and not self._variation.is_found and self._second_if_stateful is None:
            self._variation = self._look_for_variation()
            agreed, effects = self._compare(first)
        varying = self._variation.held_data
        differences = agreed.differences | {
            path: how for path, how in effects.differences.items() if path not in varying
        }
        if spoils_baseline and not differences and not self._variation.is_found:
            differences = {effects.overwritten[0]: "is overwritten, and the baseline depends on it"}
        if not differences and not self._variation.is_found:
            later = self._on_second_call(warmed, second)
            differences = {f"on a second call, {path}": how for path, how in later.items()}
        if self._has_no_visible_effect:
            effects.add_doubt(NOTHING_TO_COMPARE)
        # Beside a difference, doubts about other data are of no interest.
        notes = dict.fromkeys([*agreed.notes, *([] if differences else effects.notes)])
        return Check(
            warm_up=warmed,
            difference=next(
                (f"{as_written(path)} {how}" for path, how in differences.items()), None
            ),
            is_complete=agreed.checked and effects.checked and not self._variation.is_found,
            notes=tuple(f"{call.name}: {note}" for note in notes),
        )

    @functools.cached_property
    def _has_no_visible_effect(self) -> bool:
        """Whether the baseline's work all goes elsewhere, as when it only writes a file."""
        effects = self._first.effects
        if not effects.returned_nothing or effects.changes or effects.other_changes:
            return False
        run = self._call.session.interruptible
        with memory.capped(f"Checking the arguments of {self._call.name}"):
            untouched = run(snapshot, Outcome(None, self._call.arguments.given, seconds=0.0))
            return not run(agreement, untouched, self._first.snapshot, Tolerance(0, 0)).differences

    def _compare(self, got: Behaviour) -> tuple[Agreement, EffectsAgreement]:
        run, expected, tolerance = self._call.session.interruptible, self._first, self._tolerance
        return (
            run(agreement, expected.snapshot, got.snapshot, tolerance, self._variation.outcome),
            run(compare_effects, self._held, expected.effects, got.effects, tolerance),
        )

    def _depends_on_what_was_changed(self) -> bool:
        """Whether the baseline gives another result on the data as the last version left it."""
        if self._warm_up.repeat.differences:  # it does so anyway
            return False
        again = behaviour(self._call, self._held, self._call.run(is_compared=True))
        return bool(agreement(self._first.snapshot, again.snapshot, self._tolerance).differences)

    def _on_second_call(self, warmed: WarmUp, second: Behaviour) -> dict[str, str]:
        """A version can be right once and wrong afterwards, as with a buffer never cleared."""
        run, tolerance = self._call.session.interruptible, self._tolerance
        found = warmed.repeat.differences
        if self._second_if_stateful is not None:
            found = run(agreement, self._second_if_stateful, second.snapshot, tolerance).differences
        if found or not (self._second_effects.accumulating or second.effects.accumulating):
            return found
        effects = run(compare_effects, self._held, self._second_effects, second.effects, tolerance)
        return effects.differences

    def _look_for_variation(self) -> Variation:
        call, first, tolerance = self._call, self._first, self._tolerance
        end = perf_counter() + REPEAT_SECONDS
        for _ in range(MOST_REPEATS):
            self._held.put_back(first.effects.reached)
            again = behaviour(call, self._held, call.run(is_compared=True))
            variation = Variation(
                call.session.interruptible(agreement, first.snapshot, again.snapshot, tolerance),
                names_that_differ(first.effects.changes, again.effects.changes, tolerance),
            )
            if variation.is_found or perf_counter() > end:
                break
        return variation
