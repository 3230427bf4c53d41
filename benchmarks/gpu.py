"""A real GPU: measured times, and how far the model is from them"""

from collections.abc import Iterator
from typing import Any

import labkit
from labkit.devices import gpu
from labkit.measure.running.session import session
from labkit.measure.timing import limits
from labkit.views.units import duration

from .figure import Figure

SIZES = {
    "relu": "incident",
    "table": "large",
    "batchnorm": "large",
    "onecold": "default",
    "recurrent": "large",
}


def fused_by_cupy(name: str, args: Any) -> Any:
    """The same work through cupy.fuse, for the layers that are elementwise."""
    cupy = gpu.load()

    def fuse(function: Any) -> Any:
        return cupy.fuse(kernel_name="rival")(function)

    if name == "relu":
        forward, backward = fuse(lambda x: cupy.maximum(x, 0)), fuse(lambda y, grad: grad * (y > 0))
        return lambda x, grad: (y := forward(x), backward(y, grad))
    if name == "table":
        forward = fuse(lambda a, b, c, d: cupy.maximum(cupy.maximum(a, b), cupy.maximum(c, d)))

        @fuse
        def backward(a: Any, b: Any, c: Any, y: Any, grad: Any) -> Any:
            first, second, third = a == y, (a != y) & (b == y), (a != y) & (b != y) & (c == y)
            return grad * first, grad * second, grad * third, grad * ~(first | second | third)

        return lambda xs, grad: (y := forward(*xs), backward(*xs[:3], y, grad))
    gamma, beta, mean, var = (cupy.asarray(v).reshape(-1, 1, 1) for v in args[1].arrays)
    scale = gamma / cupy.sqrt(var + 1e-5)
    shift, kernel = beta - mean * scale, fuse(lambda x, a, b: cupy.maximum(x * a + b, 0))
    return lambda x, _: kernel(x, scale, shift)


def compiled_figures(name: str, size: str, plain: float, compiled: float) -> Iterator[Figure]:
    yield Figure(f"{name}: compiled over plain CuPy", plain / compiled, "×")
    if name in ("relu", "table", "batchnorm"):
        lab = labkit.lab(name, device="gpu")
        args, experiment = lab.make_args(size), lab._experiment
        rival = labkit.profile(fused_by_cupy(name, args), args=args).seconds
        yield Figure(f"{name}: compiled over cupy.fuse", rival / compiled, "×")
        assert experiment.work is not None
        moved = 4 * experiment.work(experiment.resolve(size))[0]
        with session() as current:
            bandwidth = limits.copy_bandwidth(current, labkit.device("gpu"), moved)
        share = 100 * moved / compiled / bandwidth
        yield Figure(f"{name}: compiled, of copy bandwidth (the aim is 80)", share, "%")


def figures() -> Iterator[Figure]:
    try:
        labkit.device("gpu")
    except gpu.GPUError as error:
        print(f"  Skipped. {error}")
        return
    model = labkit.device("sim", gpu.nearest_model().name)
    print(f"  {gpu.name()}, against {model}")
    for name, size in SIZES.items():
        results = []
        for device in (labkit.device("gpu"), model):
            lab = labkit.lab(name, device=device)
            versions = {key: lab.versions[key] for key in ("naive", "optimized", "compiled")}
            results.append(labkit.compare(versions, args=lab.make_args(size), device=device))
        measured, modelled = (result.variants for result in results)
        ratio = measured[0].seconds / measured[1].seconds
        yield Figure(f"{name}: optimized over naive", ratio, "×", detail=measured[1].verdict)
        yield from compiled_figures(name, size, measured[1].seconds, measured[2].seconds)
        # This one ratio does mix the two kinds of time, since their distance is its subject.
        for clock, guess in zip(measured, modelled, strict=True):
            detail = f"{duration(guess.seconds)} / {duration(clock.seconds)}"
            title = f"{name}, {clock.name}: modelled over measured"
            yield Figure(title, guess.seconds / clock.seconds, "×", 0.33, 3, detail)
