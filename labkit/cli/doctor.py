"""Say what works on this machine, and what to do about the rest."""

import argparse
import platform
import sys
from collections.abc import Callable
from importlib import import_module, metadata
from pathlib import Path

from ..views.units import printable

REQUIRED = ("numpy", "numba", "llvmlite", "scipy", "line_profiler", "matplotlib", "ipywidgets")
REINSTALL = "Install labkit again, from its folder or wheel, in a new virtual environment."


class Absent(Exception):
    """Something that labkit can do without."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if something that labkit needs is broken."


def main(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("Python", _python, ""),
        ("packages", _packages, REINSTALL),
        ("counting", _counting, REINSTALL),
        ("compiler", _compiler, "Numba must match NumPy: pip install --upgrade numba"),
        ("memory", _memory, REINSTALL),
        ("JupyterLab", _jupyterlab, ""),
        ("widgets", _widgets, "pip install --force-reinstall ipywidgets"),
        ("capstone", _capstone, ""),
        ("sim", _sim, REINSTALL),
        ("CuPy", _cupy, "Uninstall every cupy package, and install the one for your CUDA."),
        ("driver", _driver, ""),
        ("GPU", _gpu, "CuPy's package must match the installed CUDA: see `nvidia-smi`."),
    ]
    broken = False
    for name, check, advice in checks:
        try:
            status, text = "ok", check()
        except Absent as reason:
            status, text = "absent", str(reason)
        except Exception as error:  # a broken installation can raise anything
            status, text = "BROKEN", f"{type(error).__name__}: {error!s:.400} {advice}"
            broken |= name not in ("CuPy", "driver", "GPU")
        print(f"{status:<7}{name:<11}{printable(text)}", flush=True)
    return int(broken)


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _python() -> str:
    return f"{platform.python_version()} on {platform.platform()}, labkit {_version('labkit')}"


def _packages() -> str:
    return ", ".join(f"{name} {import_module(name).__version__}" for name in REQUIRED)


def _expect(what: str, got: object, expected: object) -> str:
    if got != expected:
        raise RuntimeError(f"{what} gave {got}, not {expected}.")
    return f"{what} is right"


def _counting() -> str:
    import numpy as np

    from ..api import count

    with count() as counts:
        np.empty(100)
    return _expect("a trial count of bytes", counts.allocated_bytes, 800)


def _compiler() -> str:
    import numpy as np

    from ..layers.relu.compiled import ReLU

    return _expect("a trial Numba kernel", ReLU().forward(np.array([-1.0, 2])).tolist(), [0, 2])


def _memory() -> str:
    from ..devices.host_memory import available

    return f"{available() / 1e9:.1f} GB is free for arrays"


def _jupyterlab() -> str:
    if version := _version("jupyterlab"):
        return version
    raise Absent("`labkit start` needs it, and Colab and VS Code do not: pip install jupyterlab")


def _widgets() -> str:
    version = import_module("ipywidgets").__version__
    if not _version("jupyterlab"):
        return f"ipywidgets {version}"
    from jupyter_core.paths import jupyter_path

    extension = "@jupyter-widgets/jupyterlab-manager"
    if not any(Path(folder, extension).is_dir() for folder in jupyter_path("labextensions")):
        raise Absent(
            "JupyterLab cannot draw them: pip install --force-reinstall jupyterlab_widgets"
        )
    return f"ipywidgets {version}, and its JupyterLab extension"


def _capstone() -> str:
    if version := _version("scikit-learn"):
        return f"scikit-learn {version}"
    raise Absent("Its images come with scikit-learn: pip install scikit-learn")


def _sim() -> str:
    from ..devices import device

    with device("sim").borrowed() as xp:
        return _expect("a trial reduction", int(xp.arange(5).sum()), 10)


def _cupy() -> str:
    found = sorted({d.name for d in metadata.distributions() if str(d.name).startswith("cupy")})
    if len(found) > 1:
        raise RuntimeError(f"{' and '.join(found)} are both installed, and they clash.")
    if not found:
        raise Absent("Everything runs on sim. With an NVIDIA GPU: pip install cupy-cuda12x")
    return f"{found[0]} {import_module('cupy').__version__}"


def _driver() -> str:
    if "cupy" not in sys.modules:
        raise Absent("It cannot be asked without CuPy.")
    runtime = sys.modules["cupy"].cuda.runtime
    if not runtime.driverGetVersion():
        raise Absent("No NVIDIA driver was found. If there is an NVIDIA GPU, install its driver.")
    try:
        version, count = runtime.driverGetVersion(), runtime.getDeviceCount()
    except RuntimeError as error:
        raise Absent(f"{error}. If there is an NVIDIA GPU, install or update its driver.") from None
    return f"CUDA {version // 1000}.{version % 1000 // 10}, devices: {count}"


def _gpu() -> str:
    from ..devices import gpu

    try:
        _driver()
    except Absent:
        raise Absent('The GPU lessons run on device="sim".') from None
    gpu.load()
    return f"{gpu.name()}: a trial reduction is right"
