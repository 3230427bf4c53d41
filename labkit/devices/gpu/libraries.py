"""Sees the launches that CuPy leaves to a CUDA library, or to a kernel outside its usual kinds."""

import functools
import operator
import re
from importlib import import_module
from typing import Any, NamedTuple

from ..clock import DEVICE
from .patches import Function, Hook, Patches, Trial
from .reporting import device_bytes, report


class Library(NamedTuple):
    """The functions of one module that queue work."""

    # Starting cuBLAS or cuSOLVER for a trial would take the user's time and GPU memory. So these
    # names stand in for one: if any is missing, the hook cannot be installed.
    required: str
    others: str = ""  # a pattern for the names of the rest
    is_guess: bool = False  # whether one launch for each call is only a guess


LIBRARIES = {
    "cupy.cuda.cub": Library("device_reduce device_segmented_reduce device_scan device_histogram"),
    "cupy._core._reduction": Library("_ReductionKernel_get_cached_function"),
    "cupy._core._routines_math": Library(
        "_inclusive_batch_scan_kernel _add_scan_batch_blocked_sum_kernel"
    ),
    "cupy._core._routines_linalg": Library(
        "_tensordot_core_int_kernel", "_tensordot_core_int.*_kernel"
    ),
    "cupy._core._routines_sorting": Library(
        "_partition_kernel _argpartition_kernel", is_guess=True
    ),
    "cupy.cuda.thrust": Library("sort argsort lexsort", is_guess=True),
    "cupy.fft._fft": Library("_exec_fft _exec_fftn", is_guess=True),
    "cupy_backends.cuda.libs.cublas": Library(
        "gemmEx gemmStridedBatchedEx", "[sdcz]?ge(mm|am|mv|tr[fis]).*"
    ),
    "cupy_backends.cuda.libs.curand": Library("generateUniform generateNormal", "generate.*"),
    "cupy_backends.cuda.libs.cusolver": Library(
        "sgetrf sgetrs", "x?[sdcz]?(ge|po|sy|he|or|un)[a-z]+(Batched)?", is_guess=True
    ),
}


def _module_at(cupy: Any, path: str) -> Any:
    """None if its CUDA library is not installed, since nothing can call it then."""
    if path.startswith("cupy."):  # not by importing, which may give the simulated CuPy
        module = operator.attrgetter(path.removeprefix("cupy."))(cupy)
        return module if getattr(module, "available", True) else None
    package, _, name = path.rpartition(".")
    try:
        return getattr(import_module(package), name)
    except ModuleNotFoundError:
        raise  # CuPy has moved the module, and calls it by another name
    except ImportError:
        return None


@functools.cache
def _functions(cupy: Any) -> list[tuple[Any, str, bool]]:
    found = []
    for path, library in LIBRARIES.items():
        if (module := _module_at(cupy, path)) is not None:
            others = [name for name in dir(module) if re.fullmatch(library.others, name)]
            names = sorted({*library.required.split(), *others})
            found += [(module, name, library.is_guess) for name in names]
    return found


def _install(patches: Patches, cupy: Any) -> None:
    for module, name, guess in _functions(cupy):
        patches.wrap(module, name, functools.partial(_library_call, name.strip("_"), guess))


def _library_call(name: str, guess: bool, original: Function, /, *args: Any, **kwargs: Any) -> Any:
    result = original(*args, **kwargs)
    report(DEVICE, name, device_bytes(*args), guess)
    return result


LIBRARY_CALLS = Hook(
    "calls of CUDA's libraries",
    ("launches",),
    _install,
    (Trial("x.sum()", lambda cupy, x: x.sum(), launches=1),),
)
