"""``probanda slr simulate``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Group, Parameter

from probanda.cli.common import Cores, Files, Output, Rows
from probanda.cli.slr import Measured, Scale, Seed
from probanda.errors import InputError

if TYPE_CHECKING:
    from probanda.slr.simulation.models import Model

app = App(name="simulate", help="How far is an SLR from the ideal LR?")


@Parameter(name="*", group=Group("Simulation", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Run:
    n: Annotated[int | None, Parameter(name=["-n", "--draws"])] = None
    """Cases under each hypothesis: by default 100,000 for the normal model, else 10,000."""
    scorer: str | None = None
    """Any scorer of `slr fit`. By default, the paper's."""
    calibrator: str | None = None
    """Any calibrator of `slr fit`. By default, the paper's."""
    training: int = 10_000
    """Cases under each hypothesis to learn the score from, and as many to calibrate it."""
    alphas: Annotated[tuple[float, ...], Parameter(name="--alpha")] = (2, 5, 10, 20, 50, 100)
    """A factor for the bounds. Repeat it for several."""
    by_dimension: bool = False
    """Also measure the information kept in fewer dimensions."""
    scale: Scale = "evett"
    seed: Seed = 0

    def show(self, model: "Model", out: Output, cores: Cores, *inputs: Any) -> None:
        with out.working(cores, *inputs):
            from probanda import slr

            result = slr.simulate(model, jobs=cores.jobs, **vars(self))
        out.show(result)


@app.command
def normal(
    *,
    mu_x: float = 0.0,
    sigma_w: float = 0.2,
    mu_b: float = 0.0,
    sigma_b: float = 1.0,
    run: Run = Run(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """One normal measurement, with the exact SLR of the squared difference.

    Parameters
    ----------
    mu_x
        The known source's mean.
    sigma_w
        The standard deviation within a source.
    mu_b
        The population's mean.
    sigma_b
        The standard deviation between sources.
    """
    from probanda.slr import models

    run.show(models.Normal(mu_x, sigma_w, mu_b, sigma_b), out, cores)


@app.command
def mvn(
    *,
    mu_x: str = "0.5",
    cov_w: str = "0.5",
    mu_b: str = "0",
    cov_b: str = "1",
    dimension: int | None = None,
    run: Run = Run(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """Several normal measurements, by default with the paper's settings.

    Parameters
    ----------
    mu_x
        The known source's mean: a number, or a vector such as `0.5,1`.
    cov_w
        The covariance within a source: a variance, a diagonal, or rows such as `1,0.3;0.3,1`.
    mu_b
        The population's mean.
    cov_b
        The covariance between sources.
    dimension
        The number of measurements: 5, unless a vector or matrix says otherwise.
    """
    from probanda.slr import models

    given = {"mu_x": mu_x, "cov_w": cov_w, "mu_b": mu_b, "cov_b": cov_b}
    arrays = {name: _array(name, text) for name, text in given.items()}
    run.show(models.MultivariateNormal(**arrays, dimension=dimension), out, cores)


@app.command
def beta(
    *,
    known_shapes: tuple[float, float] = (2.0, 1.0),
    other_shapes: tuple[float, float] = (1.0, 2.0),
    dimension: int = 5,
    run: Run = Run(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """Independent Beta measurements, by default with the paper's settings.

    Parameters
    ----------
    known_shapes
        The two shapes of the known source's Beta distribution.
    other_shapes
        Those of the other source.
    dimension
        The number of measurements.
    """
    from probanda.slr import models

    run.show(models.Beta(known_shapes, other_shapes, dimension), out, cores)


@app.command
def fitted(
    file: Files,
    /,
    *,
    known_source: str | None = None,
    measured: Measured = Measured(),
    rows: Rows = Rows(),
    run: Run = Run(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """A multivariate normal model fitted to your own measurements.

    Parameters
    ----------
    file
        Measurements, as for `slr fit`.
    known_source
        The source to take as the known one; by default, one of middling rarity.
    """
    from probanda.slr import models

    options = vars(measured) | vars(rows)
    model = models.MultivariateNormal.fitted(file, known_source=known_source, **options)
    run.show(model, out, cores, file, rows.key)


@app.command
def paper(*, seed: Seed = 0, out: Output = Output(), cores: Cores = Cores()) -> None:
    """The two tables of Garton et al. (2020), and with --report its seven figures too."""
    with out.working(cores):
        from probanda import slr

        result = slr.reproduce_paper(seed=seed, jobs=cores.jobs)
    out.show(result)


def _array(name: str, text: str) -> Any:
    try:
        rows = [[float(cell) for cell in row.split(",")] for row in text.split(";")]
    except ValueError:
        rows = []
    if len({len(row) for row in rows}) != 1:
        raise InputError(
            f"--{name.replace('_', '-')} {text!r} must be numbers with commas between them, and "
            "semicolons between equally long rows."
        )
    return rows if len(rows) > 1 else rows[0]
