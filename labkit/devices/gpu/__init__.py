"""A real GPU, through CuPy.

loading.py finds CuPy, and hardware.py asks it about the GPU. While work is counted, observing.py
keeps hooks on CuPy, which trials.py tries on known operations at their first use. The hooks are in
memory.py, kernels.py, libraries.py, pointers.py, elements.py and transfers.py. Each changes CuPy
through patches.py, and what it sees goes through reporting.py to the thread's listener.
"""

from .hardware import free_bytes, name, nearest_model, synchronize
from .loading import GPUError, imported, load
from .observing import misses_scalar_access, names_a_raw_kernel, observed, try_hooks

__all__ = [
    "GPUError",
    "free_bytes",
    "imported",
    "load",
    "misses_scalar_access",
    "name",
    "names_a_raw_kernel",
    "nearest_model",
    "observed",
    "synchronize",
    "try_hooks",
]
