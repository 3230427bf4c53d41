"""A lab as its user makes it and adds to it. Displaying it makes a panel."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from .. import api, devices
from ..measure.running.arguments import moved_to
from ..measure.running.call import name_of
from . import run
from .experiment import AS_GIVEN, Experiment
from .run import Settings
from .state import LabState


class Lab(LabState):
    """Side-by-side profiles of two or more functions, with controls.

    `make_args(size)` returns their arguments, and `sizes` is a list, or a dict by name.
    The lab starts at `size`, or at the middle one, and sweeps over all of them.
    """

    def __init__(
        self,
        *versions: api.Versions,
        make_args: Callable[[Any], Any],
        sizes: Iterable[Any] | Mapping[str, Any],
        size: Any = None,
        dtype: Any = None,
        device: api.Device = None,
    ) -> None:
        named = api.by_name(versions)
        for name, function in {**named, "make_args": make_args}.items():
            _check_callable(function, name)
        listed = api.size_list(sizes)
        if isinstance(sizes, Mapping):
            presets = {str(name): value for name, value in sizes.items()}
        else:
            presets = {api.size_label(value): value for value in listed}
        default = list(presets)[(len(presets) - 1) // 2]
        own = Experiment("", named, make_args, presets, default, [*presets.values()], tuple(named))
        self._open([own], None, None, size, dtype, device)

    @classmethod
    def _of(cls, experiments: Sequence[Experiment], **choices: Any) -> Self:
        lab = cls.__new__(cls)
        lab._open(experiments, **choices)
        return lab

    def _open(
        self,
        experiments: Sequence[Experiment],
        experiment: str | None,
        versions: Sequence[str] | None,
        size: Any,
        dtype: Any,
        device: api.Device,
    ) -> None:
        by_name = {each.name: each for each in experiments}
        name = experiments[0].name if experiment is None else experiment
        chosen = by_name[_one_of(by_name, name, "experiment")]
        device = device or ("sim" if chosen.needs_gpu else None if chosen.values is None else "cpu")
        where = None if device is None else devices.device(device)
        chosen = chosen.on(where)
        if isinstance(versions, str):
            raise TypeError(f"versions must be a list of names, such as ['naive', {versions!r}].")
        shown = dict.fromkeys(
            _one_of(chosen.versions, v, "version") for v in versions or chosen.shown
        )
        dtype = chosen.dtypes[0] if dtype is None else dtype
        settings = Settings(
            experiment=name,
            versions=tuple(shown),
            size=chosen.default_size if size is None else size,
            dtype=_one_of(
                chosen.dtypes, dtype if isinstance(dtype, str) else np.dtype(dtype).name, "dtype"
            ),
            device=where,
        )
        super().__init__(experiments, settings)
        self._added: set[str] = set()
        self._check_size(settings.size)

    @property
    def versions(self) -> dict[str, Callable[..., Any]]:
        """Every version by name, each as a function of what `make_args` returns."""
        experiment = self._experiment
        return {name: experiment.drive(version) for name, version in experiment.versions.items()}

    def make_args(self, size: Any = None) -> tuple[Any, ...]:
        """The arguments at a size or a preset's name, in the lab's dtype and on its device."""
        size = self._settings.size if size is None else size
        run.check_fits(self._experiment, replace(self._settings, versions=()), size)
        args, device = run.arguments(self._experiment, self._settings, size), self._settings.device
        return args if device is None else moved_to(device, args)

    def add(self, version: Any, name: str | None = None) -> Self:
        """Race your own version too. Adding the same name again replaces it."""
        _check_callable(version, "A version")
        with self._running:
            current = self._experiment
            if name is None:
                name = name_of(version)
                while name in current.versions and (name not in self._added or "<lambda>" in name):
                    name += " (yours)"
            self._added.add(name)
            for key, each in self._experiments.items():
                if each.shares_versions_with(current):
                    self._experiments[key] = replace(
                        each,
                        versions={**each.versions, name: version},
                        shown=tuple(dict.fromkeys([*each.shown, name])),
                        wrong=tuple(other for other in each.wrong if other != name),
                        about={other: text for other, text in each.about.items() if other != name},
                    )
            shown = tuple(dict.fromkeys([*self._settings.versions, name]))
            self._settings, self._result = replace(self._settings, versions=shown), None
        return self

    def _check_size(self, size: Any) -> None:
        resolved = self._experiment.resolve(size)
        if self._experiment.values is not None:
            self._experiment.values(resolved)

    def _ipython_display_(self) -> None:
        from .display import show  # ipywidgets is slow to import, and a script never needs it

        show(self)

    def __repr__(self) -> str:
        return (
            f"<labkit.Lab of {list(self._settings.versions)}: print it, or show it in a notebook>"
        )


def _one_of(options: Iterable[str], choice: str, what: str) -> str:
    if choice not in options:
        listed = ", ".join(repr(option) for option in options if option != AS_GIVEN)
        raise ValueError(f"There is no {what} {choice!r}. Choose from: {listed}.")
    return choice


def _check_callable(value: object, name: str) -> None:
    if not callable(value):
        raise TypeError(f"{name} must be a function or a class, not {type(value).__name__}.")
