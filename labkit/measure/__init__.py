"""The instruments. Each runs a function and returns plain, frozen data, which data.py defines.

Start at profile.py, which lists the passes that make a profile. warm_up.py makes the first two
calls, passes.py has the passes, and assembly.py joins their results, with source from listings.py.
race.py compares several functions: checking.py asks whether they agree, and then they are timed
and profiled.

The work is done in five packages, each of which imports only those before it:

    running/      calling the user's function safely: arguments, held data, interrupts, memory
    agreement/    are two outcomes the same?
    timing/       rounds, intervals, verdicts, line times, the machine's limits
    counting/     allocations, page faults and device work, by line
    operations/   which array operations ran, where in the source, on what, fed by what
"""
