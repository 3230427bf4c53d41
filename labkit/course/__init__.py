"""The labs: each layer's workloads, and what each is meant to show.

catalogue.py makes a lab from the experiments in the file of its name, such as relu.py. Those build
their inputs with workloads.py; fusion.py adds to batchnorm.py, and inference.py to recurrent.py.
capstone.py measures the classifier in network.py. pictures.py and rooflines.py make the notebooks'
figures. exercises/ has the practice, and records what is solved through progress_file.py.
"""

from .catalogue import LABS, lab

__all__ = ["LABS", "lab"]
