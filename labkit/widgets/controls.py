"""The controls of a panel, which read and write a lab's settings."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from ..devices import Device
from ..devices.models import MODELS
from .experiment import AS_GIVEN, Experiment
from .run import Settings

WRAP = {"flex_flow": "row wrap", "align_items": "center"}


def close(widget: Any) -> None:
    """ipywidgets keeps every widget until it is closed, and its layout and style too."""
    for part in (*getattr(widget, "children", ()), widget.layout, getattr(widget, "style", None)):
        if isinstance(part, widgets.DOMWidget):
            close(part)
        elif part is not None:
            part.close()
    widget.close()


class Controls:
    def __init__(
        self, experiments: dict[str, Experiment], settings: Settings, on_change: Callable[[], None]
    ) -> None:
        self._experiments = experiments
        # A GPU is not touched until it is chosen and run, so that its error appears in place.
        offered = [
            Device("cpu"),
            *(Device("sim", model) for model in MODELS.values()),
            Device("gpu"),
        ]
        self._devices = {str(d or AS_GIVEN): d for d in [*[None] * (not settings.device), *offered]}
        self._on_change = on_change
        self.experiment = self._menu("experiment", list(experiments), settings.experiment)
        self.experiment.layout.display = "none" if len(experiments) == 1 else None
        self.experiment.observe(self._switch, "value")
        chosen = experiments[settings.experiment].on(settings.device)
        self.size = self._menu("size", [], None)
        self.dtype = self._menu("dtype", chosen.dtypes, settings.dtype)
        self.device = self._menu("device", list(self._devices), str(settings.device or AS_GIVEN))
        self.device.observe(self._move, "value")
        self.versions = widgets.HBox(layout=WRAP)
        self._offer(chosen, settings.versions, settings.size)
        self.menus = [self.experiment, self.size, self.dtype, self.device]

    def settings(self) -> Settings:
        return Settings(
            experiment=self.experiment.value,
            versions=self._ticked(),
            size=self._sizes[self.size.index],
            dtype=self.dtype.value,
            device=self._devices[self.device.value],
        )

    def _menu(self, name: str, options: Any, value: Any) -> Any:
        menu = widgets.Dropdown(
            description=name,
            options=options,
            value=value,
            layout={"width": "auto", "margin": "2px 12px 2px 0"},
            style={"description_width": "initial"},
        )
        menu.observe(lambda _: self._on_change(), "value")
        return menu

    def _switch(self, change: Any) -> None:
        """The ticks stay, so that results can be compared, unless other versions are called for."""
        if self._chosen().needs_gpu and self.device.value == "cpu":
            self.device.index += 1
        before, chosen = self._experiments[change.old], self._chosen()
        kept = tuple(name for name in self._ticked() if name in chosen.versions)
        is_alike = before.shown == chosen.shown and len(kept) >= min(2, len(self._ticked()))
        self._offer(chosen, kept if is_alike else chosen.shown, self._next_size())

    def _move(self, _change: object) -> None:
        self._offer(self._chosen(), self._ticked(), self._next_size(keeps_any=True))

    def _ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self._boxes.items() if box.value)

    def _chosen(self) -> Experiment:
        return self._experiments[self.experiment.value].on(self._devices[self.device.value])

    def _next_size(self, keeps_any: bool = False) -> Any:
        """The same preset, though what it stands for may differ by experiment and by device."""
        size, chosen = self._sizes[self.size.index], self._chosen()
        keeps = size in chosen.sizes if isinstance(size, str) else keeps_any
        return size if keeps else chosen.default_size

    def _offer(self, experiment: Experiment, ticked: tuple[str, ...], size: Any) -> None:
        # A size that was asked for by value takes the place of the preset that equals it.
        label = experiment.describe(size)
        sizes = {**{experiment.describe(name): name for name in experiment.sizes}, label: size}
        self._sizes = list(sizes.values())
        self.size.options = list(sizes)
        self.size.value = label
        self._boxes = {
            name: self._checkbox(name, name in ticked)
            for name in dict.fromkeys([*ticked[:1], *experiment.versions])
            if name in experiment.versions
        }
        old, self.versions.children = self.versions.children, tuple(self._boxes.values())
        for box in old:
            close(box)

    def _checkbox(self, name: str, ticked: bool) -> Any:
        # Version 7 reads a description as HTML, and both read $...$ as TeX.
        label = name.translate(str.maketrans("<>&$", "＜＞＆＄"))  # noqa: RUF001
        layout = {"width": "auto", "margin": "0 14px 0 0"}
        box = widgets.Checkbox(ticked, description=label, indent=False, layout=layout)
        box.observe(lambda _: self._on_change(), "value")
        return box
