"""``simulate``: draw cases under both hypotheses, and set each SLR beside its ideal LR."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from probanda import parallel
from probanda.arrays import Floats, blocks
from probanda.errors import InputError, choose
from probanda.options.base import takes
from probanda.options.simulation import PAPER_DRAWS, SimulationOptions
from probanda.plain import NOT_IN_JSON
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.slr.simulation import inequalities as rules
from probanda.slr.simulation.assumptions import Assumption, check_assumptions
from probanda.slr.simulation.models import Beta, Model, MultivariateNormal, Normal
from probanda.slr.simulation.sums import GAP_EDGES, CaseSums
from probanda.slr.simulation.systems import Method, estimated
from probanda.verbal import VerbalScale

DIMENSIONS = (1, 2, 3, 5, 10, 20, 50)
GAP_LEVELS = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
CHUNK_VALUES = 1 << 17
_NAMED = {"normal": Normal, "mvn": MultivariateNormal, "beta": Beta}


@dataclass(frozen=True)
class Both[Value]:
    """A figure under the prosecution's hypothesis and under the defence's."""

    hp: Value
    hd: Value

    def __iter__(self) -> Iterator[Value]:
        return iter((self.hp, self.hd))


@dataclass(frozen=True)
class Sampled:
    """Some cases under one hypothesis, for figures, and the histogram of log10(SLR/LR) over all."""

    score: Floats
    log10_lr: Floats
    log10_slr: Floats
    gap_counts: Floats
    gap_edges: Floats


@dataclass(frozen=True)
class Surfaces:
    """Log10 LR and SLR at [y, x] on a grid of the first coordinate; the rest stay at x's mean."""

    grid: Floats
    log10_lr: Floats
    log10_slr: Floats


@dataclass(frozen=True)
class Dimension:
    dimension: int
    divergence: Both[rules.Divergence]


@dataclass(frozen=True)
class Simulation(Result):
    """``bound_coverage`` is P(LR ≥ SLR/α) under Hp, and P(LR ≤ α·SLR) under Hd.

    ``bin_matrix[i][j]`` is P(LR in ``bins[j]`` | SLR in ``bins[i]``), None where no SLR fell.
    ``large_overstatement`` is P(ln SLR − ln LR > 10).
    """

    model: str
    method: str
    draws: int
    bin_agreement: Both[float]
    opposite_directions: Both[float]
    large_overstatement: Both[float]
    bound_coverage: Both[dict[str, float]]
    monte_carlo_error: dict[str, Both[Any]]
    log10_ratio_quantiles: Both[dict[float, float]]
    bins: tuple[str, ...]
    bin_matrix: Both[Floats]
    conditional_bounds: tuple[rules.ConditionalBound, ...]
    divergence: Both[rules.Divergence]
    by_dimension: tuple[Dimension, ...]
    misleading: tuple[rules.Overstatement, ...]
    inequalities: dict[int, str]
    assumptions: tuple[Assumption, ...]
    scale: VerbalScale
    notes: tuple[str, ...]
    provenance: Provenance
    sample: Both[Sampled] = field(repr=False, compare=False, metadata=NOT_IN_JSON)
    surfaces: Surfaces = field(repr=False, compare=False, metadata=NOT_IN_JSON)


@takes(SimulationOptions)
def simulate(options: SimulationOptions) -> Simulation:
    """Measure what a score loses against the ideal LR, on simulated cases of both hypotheses.

    The normal model has its exact SLR by default. Otherwise the SLR is that of Garton et al. (a
    forest on both items, and KDE), or of any ``scorer`` and ``calibrator``.

    References
    ----------
    Garton, Ommen, Niemi and Carriquiry (2020), "Score-based likelihood ratios to evaluate forensic
    pattern evidence".

    Examples
    --------
    >>> round(slr.simulate(slr.models.Normal(mu_x=2, sigma_w=0.1)).bin_agreement.hd, 2)
    0.93
    """
    model = options.model
    if isinstance(model, str):
        model = _NAMED[choose("model", model, _NAMED)]()
    if not options.alphas:
        raise InputError("Give at least one of ⟦alphas⟧.")
    n = options.n or (10 * PAPER_DRAWS if isinstance(model, Normal) else PAPER_DRAWS)
    scale, alphas, seed = options.verbal_scale(), np.unique(options.alphas) * 1.0, options.seed
    method, rng = _method(model, options), np.random.default_rng([seed, 4])
    width = model.known(1, rng).shape[1]
    fewer = [each for each in DIMENSIONS if options.by_dimension and each < width]
    smaller = [model.leading(each) for each in fewer]
    sums = partial(_sums, n=n, scale=scale, alphas=alphas, seed=seed, jobs=options.jobs)
    hp, hd = sums(model, method)
    others = [(each.known(1, rng).shape[1], sums(each, _method(each, options))) for each in smaller]
    dimensions = tuple(
        Dimension(size, Both(rules.divergence(p, 1)[0], rules.divergence(d, -1)[0]))
        for size, (p, d) in [*others, (width, (hp, hd))]
        if options.by_dimension
    )
    figures = _figures(hp, hd, alphas, model.infinite_expectations())
    assumptions = check_assumptions(model, method.score, rng)
    parts = filter(None, [model.settings, replace(options, n=n)])
    return Simulation(
        model=model.name,
        method=method.description,
        draws=n,
        by_dimension=dimensions,
        bins=tuple(scale.all_words),
        assumptions=assumptions,
        scale=scale,
        notes=(*model.notes, *_notes(method, assumptions, figures["inequalities"])),
        provenance=Provenance.of(*parts, inputs=model.inputs),
        sample=Both(
            _sample(model, method, True, hp, seed), _sample(model, method, False, hd, seed)
        ),
        surfaces=_surfaces(model, method, rng),
        **figures,
    )


def _method(model: Model, options: SimulationOptions) -> Method:
    if options.slr is not None:
        return Method("your own SLR", options.slr)
    if isinstance(model, Normal) and options.scorer is None and options.calibrator is None:
        return Method("exact SLR of the squared difference", model.log10_slr)
    scorer = "forest-items" if options.scorer is None else options.scorer
    calibrator = options.calibrator or "kde"
    return estimated(model, scorer, calibrator, options.training, options.seed, options.jobs)


def _notes(
    method: Method, assumptions: tuple[Assumption, ...], verdicts: dict[int, str]
) -> Iterator[str]:
    yield "All cases are simulated."
    for each in assumptions:
        if each.broken:
            yield f"Assumption {each.number} is broken, so the inequalities need not hold."
    if method.calibrator:
        yield (
            "The SLR is estimated and limited, as in casework. Its limits lower the share of "
            "information that it keeps, and the inequalities are proved for the exact SLR only."
        )
    if violated := [str(number) for number, found in verdicts.items() if found == "violated"]:
        yield f"Inequalities violated: {', '.join(violated)}. This is not the score's exact SLR."


def _cases(
    model: Model, method: Method, same: bool, chunk: int, count: int, seed: int
) -> tuple[Floats, Floats, Floats]:
    x, y = model.draw(same, count, np.random.default_rng([seed, int(same), chunk]))
    score, slr = method(x, y)
    lr = model.log10_lr(y)
    if lr.shape != slr.shape or np.isnan(lr).any() or not np.isfinite(slr).all():
        raise InputError("The model's LR and the SLR must each give one number for each case.")
    return score, lr, slr


def _chunk(
    task: tuple[bool, int, int],
    model: Model,
    method: Method,
    scale: VerbalScale,
    alphas: Floats,
    seed: int,
) -> CaseSums:
    _, lr, slr = _cases(model, method, *task, seed)
    return CaseSums.of(lr, slr, task[0], scale, alphas)


def _sums(
    model: Model,
    method: Method,
    n: int,
    scale: VerbalScale,
    alphas: Floats,
    seed: int,
    jobs: int | None,
) -> tuple[CaseSums, CaseSums]:
    width = model.known(1, np.random.default_rng(seed)).shape[1]
    sizes = [part.stop - part.start for part in blocks(n, CHUNK_VALUES // width)]
    tasks = [(same, *chunk) for same in (True, False) for chunk in enumerate(sizes)]
    work = partial(_chunk, model=model, method=method, scale=scale, alphas=alphas, seed=seed)
    results = parallel.run(work, tasks, jobs, "Simulating cases")
    hp = reduce(add, (next(results) for _ in sizes))
    return hp, reduce(add, results)


def _figures(
    hp: CaseSums, hd: CaseSums, alphas: Floats, infinite: tuple[bool, bool]
) -> dict[str, Any]:
    n = hp.count
    rates = {
        "bin_agreement": [np.trace(tally.bands) / n for tally in (hp, hd)],
        "opposite_directions": [tally.events[0] / n for tally in (hp, hd)],
        "large_overstatement": [tally.events[1] / n for tally in (hp, hd)],
    }
    coverage = hp.at_least.sum(0) / n, hd.at_most.sum(0) / n
    errors: dict[str, Both[Any]] = {
        name: Both(*rules.binomial_error(np.array(both), n).tolist())
        for name, both in rates.items()
    }
    errors["bound_coverage"] = Both(
        *(rules.by_alpha(alphas, rules.binomial_error(c, n)) for c in coverage)
    )
    verdicts = {
        1: rules.markov_verdict(hp.at_least, hp.in_bin, alphas),
        3: rules.markov_verdict(hd.at_most, hd.in_bin, alphas),
    }
    second, verdicts[2], verdicts[6] = rules.conditional_bounds(2, hd, hp, alphas, infinite[1])
    fourth, verdicts[4], verdicts[5] = rules.conditional_bounds(4, hp, hd, alphas, infinite[0])
    (kept_hp, verdicts[7]), (kept_hd, verdicts[8]) = (
        rules.divergence(hp, 1),
        rules.divergence(hd, -1),
    )
    misleading, verdicts[9] = rules.overstatements(hd, alphas)

    def quantiles(tally: CaseSums) -> dict[float, float]:
        found = np.interp(GAP_LEVELS, np.append(0, np.cumsum(tally.gaps)) / n, GAP_EDGES)
        # Past the histogram's reach, a quantile is not known.
        found[abs(found) > GAP_EDGES[-2]] = np.nan
        return dict(zip(GAP_LEVELS, found.tolist(), strict=True))

    with np.errstate(invalid="ignore"):
        matrices = [tally.bands / tally.bands.sum(1, keepdims=True) for tally in (hp, hd)]
    return {name: Both(*map(float, both)) for name, both in rates.items()} | {
        "bound_coverage": Both(*(rules.by_alpha(alphas, each) for each in coverage)),
        "monte_carlo_error": errors,
        "log10_ratio_quantiles": Both(quantiles(hp), quantiles(hd)),
        "bin_matrix": Both(*matrices),
        "conditional_bounds": (*second, *fourth),
        "divergence": Both(kept_hp, kept_hd),
        "misleading": tuple(misleading),
        "inequalities": dict(sorted(verdicts.items())),
    }


def _sample(model: Model, method: Method, same: bool, tally: CaseSums, seed: int) -> Sampled:
    count = int(min(tally.count, PAPER_DRAWS))
    return Sampled(*_cases(model, method, same, 0, count, seed), tally.gaps, GAP_EDGES)


def _surfaces(model: Model, method: Method, rng: np.random.Generator) -> Surfaces:
    known, other = model.known(2000, rng), model.alternative(2000, rng)
    spans = np.quantile([known[:, 0], other[:, 0]], [0.025, 0.975], axis=1)
    grid = np.linspace(spans.min(), spans.max(), 61)
    x, y = np.tile(known.mean(0), (2, len(grid) ** 2, 1))
    x[:, 0], y[:, 0] = (each.ravel() for each in np.meshgrid(grid, grid))
    shape = len(grid), len(grid)
    return Surfaces(grid, model.log10_lr(y).reshape(shape), method(x, y)[1].reshape(shape))
