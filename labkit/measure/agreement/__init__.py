"""Are two outcomes the same? Start at outcomes.py, or at effects.py for the data that calls hold.

1. snapshots.py copies a value into the few kinds of part that parts.py defines. It is helped by
   scalars.py, objects.py, frames.py (pandas) and sparse.py.
2. walk.py goes through two snapshots side by side, and pairs.py compares each pair of parts.
   keys.py pairs the keys of dicts, and stacking.py lets a list stand for an array.
3. closeness.py compares two arrays a piece at a time (pieces.py). judging.py says which numbers
   agree, within the limits from tolerance.py, magnitudes.py and cancellation.py.

The answer is an Agreement, from answer.py.
"""
