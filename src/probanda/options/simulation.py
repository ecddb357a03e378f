"""The options of simulations that set an SLR beside the ideal LR."""

from probanda import capacity
from probanda.options import kinds
from probanda.options.base import REQUIRED, Options
from probanda.options.common import Cores, Reported, Rows, Scaled, Seeded
from probanda.options.kinds import (
    Anything,
    Pair,
    Several,
    Tables,
    Text,
    Value,
    above,
    between,
    finite,
    whole,
)
from probanda.options.slr import CALIBRATORS, Measured

PAPER_DRAWS = 10_000


class _Draws(Options, kw_only=False):
    GROUP = "Simulation"
    model: Anything = kinds.own_code(
        "A model from `slr.models`, or normal, mvn or beta for one with its default settings.",
        "normal",
        typed=None,
        recorded=False,
    )
    n: Value[int | None] = kinds.value(
        "Cases under each hypothesis: by default 100,000 for the normal model, else 10,000.",
        None,
        whole(100, 10**10),
        flags=("-n", "--draws"),
    )


class SimulationOptions(_Draws, Scaled, Seeded, Cores):
    GROUP = "Simulation"
    scorer: Anything = kinds.own_code(
        "Any scorer that a system can have. By default, that of Garton et al. (2020)."
    )
    calibrator: Text = kinds.choice("By default, that of Garton et al. (2020).", CALIBRATORS)
    slr: Anything = kinds.own_code(
        "A function of two arrays of items that gives a log10 SLR of your own.", typed=None
    )
    training: Value[int] = kinds.value(
        "Cases under each hypothesis to learn the score from, and as many to calibrate it.",
        PAPER_DRAWS,
        whole(100, 10**6),
    )
    alphas: Several[float] = kinds.several(
        "The factors for the bounds.", (2, 5, 10, 20, 50, 100), above(1), flags=("--alpha",)
    )
    by_dimension: Value[bool] = kinds.flag("Also measure the information kept in fewer dimensions.")


class NormalOptions(Options, kw_only=False):
    """One normal measurement, with the exact SLR of the squared difference."""

    JOB = "slr simulate normal"
    mu_x: Value[float] = kinds.value("The known source's mean.", 0.0, finite)
    sigma_w: Value[float] = kinds.value("The standard deviation within a source.", 0.2, above(0))
    mu_b: Value[float] = kinds.value("The population's mean.", 0.0, finite)
    sigma_b: Value[float] = kinds.value("The standard deviation between sources.", 1.0, above(0))


class MvnOptions(Options, kw_only=False):
    """Several normal measurements, by default as in Garton et al. (2020)."""

    JOB = "slr simulate mvn"
    mu_x: Anything = kinds.matrix("The known source's mean: a number, or such as `0.5,1`.", 0.5)
    cov_w: Anything = kinds.matrix(
        "The covariance within a source: a variance, a diagonal, or rows such as `1,0.3;0.3,1`.",
        0.5,
    )
    mu_b: Anything = kinds.matrix("The population's mean.", 0.0)
    cov_b: Anything = kinds.matrix("The covariance between sources.", 1.0)
    dimension: Value[int | None] = kinds.value(
        "The number of measurements: 5, unless a vector or matrix says otherwise.",
        None,
        whole(1, capacity.FEATURES),
    )


class BetaOptions(Options, kw_only=False):
    """Independent Beta measurements, by default as in Garton et al. (2020)."""

    JOB = "slr simulate beta"
    known_shapes: Pair[float] = kinds.pair(
        "The two shapes of the known source's Beta distribution.", (2.0, 1.0), between(0.2, 1e6)
    )
    other_shapes: Pair[float] = kinds.pair(
        "The two shapes of the other source's.", (1.0, 2.0), between(0.2, 1e6)
    )
    dimension: Value[int] = kinds.value(
        "The number of measurements.", 5, whole(1, capacity.FEATURES)
    )


class _Population(Options, kw_only=False):
    data: Tables = kinds.tables("Measurements of many sources.", REQUIRED, argument=True)


class FittedOptions(_Population, Measured, Rows):
    """A multivariate normal model fitted to your own measurements."""

    JOB = "slr simulate fitted"
    known_source: Text = kinds.text(
        "The source to take as the known one; by default, one of middling rarity."
    )


class PaperOptions(Reported, Seeded, Cores):
    """The two tables of Garton et al. (2020), and in a report its seven figures too."""

    JOB = "slr simulate paper"
