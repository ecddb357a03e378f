"""Models whose ideal LR is known, for ``slr.simulate``."""

from probanda.slr.simulation.models import Beta, Distributions, Model, MultivariateNormal, Normal

__all__ = ["Beta", "Distributions", "Model", "MultivariateNormal", "Normal"]
