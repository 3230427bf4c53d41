"""Run at the start of each kernel that nbval opens, which would otherwise ignore widgets.

A lab shows its error in place. Here that fails the cell, and so does an error in a callback.
"""

import ipywidgets

from labkit.widgets import display, panel

failures = []
show, fail = display.show, panel.Panel._fail


def call_without_catching(self, *args, **kwargs):
    for callback in self.callbacks:
        callback(*args, **kwargs)


def strict_show(lab):
    show(lab)
    shown = display._panels[-1].panel
    if len(display._panels) == 1:  # a notebook's first lab is also used as a learner would
        settings, result = lab._settings, lab._result
        shown.controls.size.index = 0
        shown.run_button.click()
        shown.worker.join()
        assert failures or lab._result is not result, "Run did nothing"
        lab._settings, lab._result = settings, result
    if failures:
        raise failures.pop()


ipywidgets.CallbackDispatcher.__call__ = call_without_catching
panel.Panel._fail = lambda self, error: failures.append(error) or fail(self, error)
display.show = strict_show
