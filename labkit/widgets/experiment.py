"""One question that a lab can ask: some versions, and the input that they race on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..api import size_label
from ..devices import Device
from ..views.exhibit import Exhibit

AS_GIVEN = "as given"


class Work(NamedTuple):
    """What no version can avoid."""

    values: int  # read or written
    operations: int  # additions, multiplications, comparisons and choices
    in_products: bool = False


@dataclass(frozen=True)
class Experiment:
    name: str
    versions: dict[str, Any]
    make_args: Callable[[Any], Any]
    sizes: dict[str, Any]  # the presets
    default_size: str
    sweep_sizes: list[Any]
    shown: tuple[str, ...]  # the versions that are ticked at first
    dtypes: tuple[str, ...] = (AS_GIVEN, "float32", "float64")
    # Turns a version, such as a layer's class, into a function of the arguments.
    drive: Callable[[Any], Callable[..., Any]] = lambda version: version
    # How many values a size holds, if that is known beforehand. It also checks the size.
    values: Callable[[Any], int] | None = None
    lesson: str = ""
    work: Callable[[Any], Work] | None = None  # for a size
    exhibits: Callable[..., list[Exhibit]] = lambda *args: []
    about: dict[str, str] = field(default_factory=dict)
    threads: int | None = None  # for BLAS; None leaves it alone
    # The fields that are different on sim and on a GPU.
    on_gpu: dict[str, Any] = field(default_factory=dict)
    needs_gpu: bool = False
    # Whether a version would take too long at a size, and is left out of the sweep there.
    too_slow: Callable[[str, Any], bool] = lambda name, size: False
    wrong: tuple[str, ...] = ()  # versions that are there to show a wrong result

    def sound_one_first(self, names: Sequence[str]) -> list[str]:
        """The others are checked against the first, so that must not be a wrong one."""
        if not names or names[0] not in self.wrong:
            return list(names)
        # Only our own versions are known to be right, and only those have an `about`.
        sound = (n for n in [*names, *self.versions] if n in self.about and n not in self.wrong)
        return list(dict.fromkeys([next(sound, names[0]), *names]))

    def shares_versions_with(self, other: "Experiment") -> bool:
        """Whether one has all of the other's versions. Such experiments take the same additions."""
        ours, theirs = self.versions.items(), other.versions.items()
        return ours <= theirs or theirs <= ours

    def on(self, device: Device | None) -> "Experiment":
        return self if device is None or device.name == "cpu" else replace(self, **self.on_gpu)

    def resolve(self, size: Any) -> Any:
        """A preset's value. Any other size stands for itself."""
        if not isinstance(size, str):
            return size
        if size not in self.sizes:
            raise ValueError(f"There is no size {size!r}. Choose from: {', '.join(self.sizes)}.")
        return self.sizes[size]

    def describe(self, size: Any) -> str:
        label = size_label(self.resolve(size))
        return f"{size}: {label}" if isinstance(size, str) and size != label else label
