"""The experiment task's two arms: their size, their metrics, their soundness, and what follows from them."""

from evalpact.runtime.tasks.experiment.task import Experiment

__all__ = ["Experiment"]
