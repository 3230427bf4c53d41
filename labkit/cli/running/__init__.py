"""Runs a script under the profiler in such a way that it behaves as it does under `python`.

The script and labkit share one process. `process.py` gives the order of events, and each other
file keeps one thing apart that the two would otherwise share.
"""
