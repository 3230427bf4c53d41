"""Hooks that count the arrays made in the host's memory.

allocator.py counts NumPy's on one thread, with a handler from handlers.py. elsewhere.py and
unpickling.py notice the arrays that it misses. numba_allocations.py notices Numba's, and can count
them. The hooks' callbacks are in the .ll files, which native.py compiles. shared.py lets
several counts use one hook at once.
"""
