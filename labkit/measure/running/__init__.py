"""Calling the user's function again and again, and leaving their data as it was.

session.py allows one measurement at a time, and makes interrupts safe. Within it, arguments.py
gives each call fresh copies of its arrays (containers.py finds them, and copies.py copies them),
and call.py makes the call. memory.py refuses work that would not fit.

What a function holds cannot be copied, so it is put back. reachable.py finds it, using access.py to
look inside each kind of object and keepers.py to save each kind of data. held_data.py then says
what has changed (changes.py), undoes that, and names the rest in a note (naming.py). safeguard.py
does all this around a measurement.
"""
