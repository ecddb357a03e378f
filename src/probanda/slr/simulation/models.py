"""Models of a known item x and a questioned item y, whose ideal LR can be written down.

Under both hypotheses x comes from the known source. Under Hp so does y; under Hd it comes from
the alternative. So the ideal LR depends on y alone.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from probanda import capacity
from probanda.arrays import LN10, Floats, scale_of
from probanda.errors import InputError, check_range
from probanda.options.base import Options, parameters_section, takes
from probanda.options.simulation import BetaOptions, FittedOptions, MvnOptions, NormalOptions
from probanda.provenance import InputFile, given_as
from probanda.slr.data.measurements import Measurements
from probanda.slr.io.read_measurements import load_measurements
from probanda.slr.io.table_options import TableOptions
from probanda.slr.weighing.non_detects import imputed
from probanda.slr.weighing.training import require_sources


class Model:
    """Subclass it with ``known``, ``alternative`` and ``log10_lr`` for a model of your own.

    Items are arrays with one row for each draw.
    """

    name = "own model"
    inputs: tuple[InputFile, ...] = ()
    notes: tuple[str, ...] = ()

    def known(self, count: int, rng: np.random.Generator) -> Floats:
        raise NotImplementedError

    def alternative(self, count: int, rng: np.random.Generator) -> Floats:
        raise NotImplementedError

    def log10_lr(self, y: Floats) -> Floats:
        raise NotImplementedError

    def draw(self, same: bool, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Pairs (x, y) under Hp if ``same``, else under Hd."""
        return self.known(count, rng), (self.known if same else self.alternative)(count, rng)

    def population(self, sources: int, replicates: int, rng: np.random.Generator) -> Floats:
        """Replicates of many sources in turn, for scorers that learn from a population."""
        half = sources // 2 * replicates
        return np.vstack([self.known(half, rng), self.alternative(half, rng)])

    def infinite_expectations(self) -> tuple[bool, bool]:
        """Whether E[LR | Hp] and E[1/LR | Hd] are known to be infinite."""
        return False, False

    def leading(self, dimension: int) -> Model:
        """The same model on its first coordinates."""
        raise InputError("Only the multivariate normal and Beta models can vary in dimension.")

    @property
    def settings(self) -> Options | None:
        """The options from which it was made, if it is built in."""
        return self if isinstance(self, Options) else None


class Normal(NormalOptions, Model):
    """One measurement. Sources vary by ``sigma_b`` about ``mu_b``, and items by ``sigma_w``."""

    name = "normal"

    def __post_init__(self) -> None:
        for option in "sigma_w", "sigma_b":
            check_range(f"⟦{option}⟧", getattr(self, option), 1e-50, 1e50)
        for option in "mu_x", "mu_b":
            deviations = getattr(self, option) / self.sigma_w
            check_range(f"⟦{option}⟧, in units of ⟦sigma_w⟧,", deviations, -1e12, 1e12)

    @property
    def _total(self) -> float:
        return float(np.hypot(self.sigma_w, self.sigma_b))

    def known(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.normal(self.mu_x, self.sigma_w, (count, 1))

    def alternative(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.normal(self.mu_b, self._total, (count, 1))

    def population(self, sources: int, replicates: int, rng: np.random.Generator) -> Floats:
        means = rng.normal(self.mu_b, self.sigma_b, (sources, 1))
        return rng.normal(np.repeat(means, replicates, axis=0), self.sigma_w)

    def log10_lr(self, y: Floats) -> Floats:
        own, other = (y[:, 0] - self.mu_x) / self.sigma_w, (y[:, 0] - self.mu_b) / self._total
        return ((other**2 - own**2) / 2 + np.log(self._total / self.sigma_w)) / LN10

    def log10_slr(self, x: Floats, y: Floats) -> Floats:
        """The exact SLR of the score (x − y)², from the folded normal densities of |x − y|."""
        gap, shift = abs(x - y)[:, 0], abs(self.mu_x - self.mu_b)
        near, far = 2 * self.sigma_w**2, 2 * self.sigma_w**2 + self.sigma_b**2
        folded = np.log1p(np.exp(-2 * gap * shift / far)) - np.log(2)
        return (((gap - shift) ** 2 / far - gap**2 / near + np.log(far / near)) / 2 - folded) / LN10


class _Arrays(NamedTuple):
    """The two means, and the Cholesky roots of the three covariances."""

    mu_x: Floats
    mu_b: Floats
    within: Floats
    between: Floats
    total: Floats


class MultivariateNormal(MvnOptions, Model):
    """A mean is a number or a vector; a covariance is a variance, a diagonal or a matrix."""

    name = "mvn"

    def __post_init__(self) -> None:
        capacity.check("The model", len(self.arrays.mu_x), capacity.FEATURES, "dimensions")

    @cached_property
    def arrays(self) -> _Arrays:
        given = [np.atleast_1d(each) for each in (self.mu_x, self.mu_b, self.cov_w, self.cov_b)]
        mu_x, mu_b, *covariances = given
        sizes = {size for value in given if value.size > 1 for size in value.shape}
        sizes |= set() if self.dimension is None else {self.dimension}
        if len(sizes) > 1 or mu_x.ndim > 1 or mu_b.ndim > 1:
            raise InputError("The means, covariances and ⟦dimension⟧ must agree in dimension.")
        if not all((abs(value) < 1e50).all() for value in given):
            raise InputError("The means and covariances must be below 1e50.")
        size = sizes.pop() if sizes else 5
        within, between = (each if each.ndim == 2 else each * np.eye(size) for each in covariances)
        return _Arrays(
            mu_x=np.broadcast_to(mu_x, size),
            mu_b=np.broadcast_to(mu_b, size),
            within=_root(within, "cov_w"),
            between=_root(between, "cov_b"),
            total=np.linalg.cholesky(within + between),
        )

    @staticmethod
    @takes(FittedOptions)
    def fitted(options: FittedOptions) -> MultivariateNormal:
        """The model of your measurements.

        Examples
        --------
        >>> slr.models.MultivariateNormal.fitted("simulated-glass.csv").dimension
        4
        """
        return _fitted(options)

    def known(self, count: int, rng: np.random.Generator) -> Floats:
        return self.arrays.mu_x + _normal(self.arrays.within, count, rng)

    def alternative(self, count: int, rng: np.random.Generator) -> Floats:
        return self.arrays.mu_b + _normal(self.arrays.total, count, rng)

    def population(self, sources: int, replicates: int, rng: np.random.Generator) -> Floats:
        offsets = _normal(self.arrays.between, sources, rng)
        items = self.known(sources * replicates, rng) - self.arrays.mu_x + self.arrays.mu_b
        return items + np.repeat(offsets, replicates, axis=0)

    def log10_lr(self, y: Floats) -> Floats:
        def log_density(mean: Floats, root: Floats) -> Floats:
            white = (y - mean) @ np.linalg.inv(root).T
            return -(white**2).sum(1) / 2 - np.log(root.diagonal()).sum()

        own = self.arrays
        return (log_density(own.mu_x, own.within) - log_density(own.mu_b, own.total)) / LN10

    def infinite_expectations(self) -> tuple[bool, bool]:
        """The LR is bounded. E[1/LR | Hd] diverges if sources vary as much as items, anywhere."""
        white = np.linalg.solve(self.arrays.within, self.arrays.between)
        return False, bool(np.linalg.norm(white, 2) >= 1)

    def leading(self, dimension: int) -> Model:
        def cut(value: Any) -> Floats:
            return np.asarray(value)[(slice(dimension),) * np.ndim(value)]

        return MultivariateNormal(
            cut(self.mu_x), cut(self.cov_w), cut(self.mu_b), cut(self.cov_b), dimension
        )


class _FittedNormal(MultivariateNormal):
    fitted_by: FittedOptions
    inputs: tuple[InputFile, ...]
    notes: tuple[str, ...]

    @property
    def settings(self) -> Options:
        return self.fitted_by


def _fitted(options: FittedOptions) -> MultivariateNormal:
    columns = TableOptions.among(options.values)
    table = columns.read(options.data)
    loaded = load_measurements(table, columns)
    items, names = loaded.data, loaded.names
    assert isinstance(items, Measurements)
    assert names is not None
    items = imputed(items)
    require_sources(items, 3, "Fitting a model")
    # A trace of variance keeps features that sum to 1 from making the matrices singular.
    within = items.residuals.T @ items.residuals / items.degrees
    within += np.diag(1e-8 * scale_of(items.values) ** 2)
    root, centre = np.linalg.cholesky(within), items.means.mean(0)
    white = np.linalg.solve(root, (items.means - centre).T)
    spread, axes = np.linalg.eigh(white @ white.T / (len(items.starts) - 1))
    between = root @ axes * np.sqrt(np.maximum(spread - np.mean(1 / items.counts), 1e-4))
    if options.known_source is None:
        rarity = ((axes.T @ white) ** 2 / np.maximum(spread, 1e-4)[:, None]).sum(0)
        index = int(np.argsort(rarity)[len(rarity) // 2])
    elif options.known_source in names:
        index = names.to_list().index(options.known_source)
    else:
        raise InputError(
            f"{table.name} has no source {options.known_source!r}; mend ⟦known_source⟧."
        )
    return _FittedNormal(
        mu_x=items.means[index],
        cov_w=within,
        mu_b=centre,
        cov_b=between @ between.T,
        dimension=len(centre),
        fitted_by=options,
        inputs=given_as("data", loaded.inputs),
        notes=(*loaded.notes, f"The known source is {names[index]!r} of {table.name}."),
    )


class Beta(BetaOptions, Model):
    """Independent Beta coordinates, with the shapes of the known and of one other source."""

    name = "beta"
    notes = (
        "Garton et al. (2020) print Beta(2, 1) for both sources, which would make every LR 1. The "
        "default here is Beta(2, 1) against Beta(1, 2).",
    )

    def known(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.beta(*self.known_shapes, (count, self.dimension))

    def alternative(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.beta(*self.other_shapes, (count, self.dimension))

    def log10_lr(self, y: Floats) -> Floats:
        (a, b), (c, d) = self.known_shapes, self.other_shapes
        y = np.clip(y, 1e-300, 1 - 1e-16)
        constant = scipy.special.betaln(c, d) - scipy.special.betaln(a, b)
        return ((a - c) * np.log(y) + (b - d) * np.log1p(-y) + constant).sum(1) / LN10

    def infinite_expectations(self) -> tuple[bool, bool]:
        own, other = np.array(self.known_shapes), np.array(self.other_shapes)
        return bool((2 * own <= other).any()), bool((2 * other <= own).any())

    def leading(self, dimension: int) -> Model:
        return Beta(self.known_shapes, self.other_shapes, dimension)


@dataclass(frozen=True)
class Distributions(Model):
    """Any two frozen SciPy distributions: the known source's, and the alternative's.

    Parameters
    ----------
    of_known
        The distribution of the known source's items.
    of_alternative
        That of the items of other sources.
    """

    of_known: Any
    of_alternative: Any
    name = "two distributions"

    def known(self, count: int, rng: np.random.Generator) -> Floats:
        return np.reshape(self.of_known.rvs(size=count, random_state=rng), (count, -1)).astype(
            float
        )

    def alternative(self, count: int, rng: np.random.Generator) -> Floats:
        return Distributions(self.of_alternative, None).known(count, rng)

    def log10_lr(self, y: Floats) -> Floats:
        top, bottom = (
            np.reshape((getattr(each, "logpmf", None) or each.logpdf)(y), (len(y), -1)).sum(1)
            for each in (self.of_known, self.of_alternative)
        )
        with np.errstate(invalid="ignore"):
            return (top - bottom) / LN10


for _model in Normal, MultivariateNormal, Beta:
    _model.__doc__ = f"{_model.__doc__}\n\n{parameters_section(_model)}"


def _normal(root: Floats, count: int, rng: np.random.Generator) -> Floats:
    return rng.standard_normal((count, len(root))) @ root.T


def _root(covariance: Floats, option: str) -> Floats:
    try:
        if np.allclose(covariance, covariance.T, atol=1e-12 * abs(covariance).max()):
            return np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        pass
    raise InputError(f"⟦{option}⟧ must be symmetric and positive definite, with variances above 0.")
