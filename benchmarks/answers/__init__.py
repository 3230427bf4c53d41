"""Answers that a learner might give to each exercise. All of them give the right values.

The tests check which of them pass. The benchmark checks that those are faster than the starter.
"""

from . import compiled, on_cpu, on_sim

# By the exercise's name: answers that miss its point, and so must miss its budget.
REFUSED = {**on_cpu.REFUSED, **on_sim.REFUSED}
# And answers that are not the solution, but must pass all the same.
ACCEPTED = {
    name: [*answers, *compiled.ACCEPTED.get(name, [])]
    for name, answers in {**on_cpu.ACCEPTED, **on_sim.ACCEPTED}.items()
}
