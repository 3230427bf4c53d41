"""Counts allocations, page faults and device work, by the line that caused them.

tracer.py follows the user's lines. It reads the hooks in `devices/` and page_faults.py, adds what
they report to a tally from tally.py, and passes device work on to timeline.py. blind_spots.py
notices work that no hook can see, helped by other_libraries.py and new_buffers.py. The result is
the frozen data of counted.py. block.py does all this for a `with` block, and device_use.py only
finds out which devices a call uses.

footprint.py and placement.py count the bytes and cache lines that one array covers.
"""
