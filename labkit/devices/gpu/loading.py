"""Finds real CuPy, and says why if it or its GPU cannot be had."""

import sys
from types import ModuleType
from typing import Any

_real: list[Any] = []
_works: list[bool] = []


class GPUError(RuntimeError):
    pass


def imported() -> Any:
    """Real CuPy, if anyone has imported it, and otherwise None."""
    cupy = sys.modules.get("cupy")
    if not _real and type(cupy) is ModuleType and hasattr(cupy, "get_default_memory_pool"):
        _real.append(cupy)
    return _real[0] if _real else None


def load() -> Any:
    """CuPy, on a GPU that has been seen to work."""
    if not _works:
        _check(imported() or _import())
        _works.append(True)
    return imported()


def is_in_use(cupy: Any) -> bool:
    """Whether work can have reached the GPU. Asking does not start CUDA, or create a context."""
    if _works:
        return True
    try:
        return bool(cupy.cuda.driver.ctxGetCurrent())
    except RuntimeError:  # there is no driver, or nothing has started it
        return False
    except Exception:  # this CuPy cannot be asked, so any GPU that is there may be in use
        return cupy.cuda.is_available()


def _import() -> Any:
    try:
        import cupy
    except Exception as error:  # a broken install can raise anything
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            raise _error(
                "CuPy is not installed. With an NVIDIA GPU, install labkit's gpu extra, or "
                "cupy-cuda13x for CUDA 13"
            ) from None
        raise _error(f"CuPy is installed but broken: importing it raised {error!r}") from error
    if imported() is None:
        raise _error("`import cupy` gives the simulated GPU at the moment. Switch that off first")
    return cupy


def _check(cupy: Any) -> None:
    try:
        count = cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        raise _error(f"CuPy is installed, but the GPU or its driver is missing: {error}") from None
    if not count:
        raise _error("CuPy is installed, but the GPU is missing: CUDA finds no device")
    try:
        # With headers of the wrong CUDA version, an add compiles and a reduction does not.
        works = bool((cupy.arange(256) >= 0).all())
    except Exception as error:
        raise _error(
            f"A GPU is there but broken: a trial reduction raised {error!r:.300}"
        ) from error
    if not works:
        raise _error("A GPU is there but broken: a trial reduction gave the wrong answer")


def _error(what: str) -> GPUError:
    return GPUError(f'{what}. Use device="sim" for a simulated GPU, which runs anywhere.')
