"""ipywidgets controls around the instruments.

lab.py takes experiments (experiment.py) and the user's choices, and state.py keeps them. To show a
lab, display.py makes a panel (panel.py). Each run reads its settings from controls.py, is carried
out by run.py, and gives a result (result.py), which output.py puts on the page. kernel.py has all
that this needs from ipykernel's private parts.
"""

from .experiment import Experiment
from .lab import Lab

__all__ = ["Experiment", "Lab"]
