"""The examples of Garton, Ommen, Niemi and Carriquiry (2020), run again."""

from dataclasses import dataclass, field

from probanda.options.base import takes
from probanda.options.simulation import PaperOptions
from probanda.plain import NOT_IN_JSON
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.slr.simulation.models import Beta, Normal
from probanda.slr.simulation.run import Simulation, simulate

# As published: (μx, σw) → agreement under Hd and Hp, and α → coverage under Hd and Hp.
TABLE_1 = {
    (0, 0.1): (0.69, 0.87),
    (2, 0.1): (0.93, 0.91),
    (0, 0.01): (0.96, 0.93),
    (2, 0.01): (0.99, 0.92),
}
TABLE_2 = {
    100: (1.0, 1.0),
    50: (1.0, 1.0),
    20: (0.99, 1.0),
    10: (0.98, 1.0),
    5: (0.96, 1.0),
    2: (0.87, 0.96),
}


@dataclass(frozen=True)
class Row:
    setting: str
    hd: float
    hd_published: float
    hp: float
    hp_published: float


@dataclass(frozen=True)
class Reproduction(Result):
    """Table 1 is the chance that LR and SLR share a bin, and Table 2 the coverage of the bounds."""

    table_1: tuple[Row, ...]
    table_2: tuple[Row, ...]
    notes: tuple[str, ...]
    provenance: Provenance
    simple: Simulation = field(repr=False, metadata=NOT_IN_JSON)
    settings: tuple[Simulation, ...] = field(repr=False, metadata=NOT_IN_JSON)
    mvn: Simulation = field(repr=False, metadata=NOT_IN_JSON)
    beta: Simulation = field(repr=False, metadata=NOT_IN_JSON)


@takes(PaperOptions)
def reproduce_paper(options: PaperOptions) -> Reproduction:
    """The two tables of Garton et al. (2020), and the simulations behind their seven figures.

    References
    ----------
    Garton, Ommen, Niemi and Carriquiry (2020), "Score-based likelihood ratios to evaluate forensic
    pattern evidence".

    Examples
    --------
    >>> slr.reproduce_paper().report("paper.html")  # doctest: +SKIP
    """
    seed, jobs = options.seed, options.jobs
    settings = tuple(simulate(Normal(*each), 10**6, seed=seed, jobs=jobs) for each in TABLE_1)
    simple, mvn, beta = (simulate(name, seed=seed, jobs=jobs) for name in ("normal", "mvn", "beta"))
    first = tuple(
        Row(f"mu_x = {mu}, sigma_w = {sigma}", run.bin_agreement.hd, hd, run.bin_agreement.hp, hp)
        for ((mu, sigma), (hd, hp)), run in zip(TABLE_1.items(), settings, strict=True)
    )
    ours = mvn.bound_coverage
    second = tuple(
        Row(f"alpha = {alpha}", ours.hd[str(alpha)], hd, ours.hp[str(alpha)], hp)
        for alpha, (hd, hp) in TABLE_2.items()
    )
    notes = (
        "All cases are simulated: 1,000,000 per hypothesis for Table 1 (Monte Carlo error under "
        "0.0005), and 10,000 for Table 2 (under 0.005, besides that of fitting the SLR).",
        *Beta.notes,
    )
    return Reproduction(
        table_1=first,
        table_2=second,
        notes=notes,
        provenance=Provenance.of(options),
        simple=simple,
        settings=settings,
        mvn=mvn,
        beta=beta,
    )
