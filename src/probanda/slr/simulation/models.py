"""Models of a known item x and a questioned item y, whose ideal LR can be written down.

Under both hypotheses x comes from the known source. Under Hp so does y; under Hd it comes from
the alternative. So the ideal LR depends on y alone.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from probanda import capacity, tables
from probanda.arrays import LN10, Floats, scale_of
from probanda.errors import InputError, check_range
from probanda.result import InputFile
from probanda.slr.data.measurements import Measurements
from probanda.slr.io.layout import Layout
from probanda.slr.io.read_measurements import load_measurements
from probanda.slr.weighing.training import require_sources
from probanda.tables import Names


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

    def leading(self, dimension: int) -> "Model":
        """The same model on its first coordinates."""
        raise InputError("Only the multivariate normal and Beta models can vary in dimension.")

    def parameters(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class Normal(Model):
    """One measurement. Sources vary by ``sigma_b`` about ``mu_b``, and items by ``sigma_w``."""

    mu_x: float = 0.0
    sigma_w: float = 0.2
    mu_b: float = 0.0
    sigma_b: float = 1.0
    name = "normal"

    def __post_init__(self) -> None:
        for option, value in ("--sigma-w", self.sigma_w), ("--sigma-b", self.sigma_b):
            if not 1e-50 < value < 1e50:
                raise InputError(
                    f"{option} is a standard deviation and must be above 0, not {value}."
                )
        for option, value in ("--mu-x", self.mu_x), ("--mu-b", self.mu_b):
            check_range(f"{option}, in units of --sigma-w,", value / self.sigma_w, -1e12, 1e12)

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

    def parameters(self) -> dict[str, Any]:
        return dict(vars(self))


class MultivariateNormal(Model):
    """A mean is a number or a vector; a covariance is a variance, a diagonal or a matrix."""

    name = "mvn"

    def __init__(
        self,
        mu_x: ArrayLike = 0.5,
        cov_w: ArrayLike = 0.5,
        mu_b: ArrayLike = 0.0,
        cov_b: ArrayLike = 1.0,
        dimension: int | None = None,
    ) -> None:
        given = [np.atleast_1d(np.asarray(v, dtype=float)) for v in (mu_x, mu_b, cov_w, cov_b)]
        sizes = {size for value in given if value.size > 1 for size in value.shape}
        sizes |= set() if dimension is None else {dimension}
        if len(sizes) > 1 or given[0].ndim > 1 or given[1].ndim > 1:
            raise InputError("The means, covariances and --dimension must agree in dimension.")
        size = sizes.pop() if sizes else 5
        check_range("--dimension", size, 1, capacity.FEATURES)
        if not all((abs(value) < 1e50).all() for value in given):
            raise InputError("The means and covariances must be finite numbers.")
        self.mu_x, self.mu_b = (np.broadcast_to(mean, size) for mean in given[:2])
        self.cov_w, self.cov_b = (c if c.ndim == 2 else c * np.eye(size) for c in given[2:])
        self._within, self._between = _root(self.cov_w, "--cov-w"), _root(self.cov_b, "--cov-b")
        self._total = np.linalg.cholesky(self.cov_w + self.cov_b)

    @classmethod
    def fitted(
        cls,
        data: tables.Data,
        *,
        known_source: str | None = None,
        source: Names = None,
        item: Names = None,
        features: Names = None,
        log: Names = None,
        where: tables.Conditions = None,
        sheet: str | None = None,
        layout: str | None = None,
        key: tables.Data = None,
    ) -> Self:
        """The model of your measurements. By default the known source is of middling rarity."""
        stated = Layout.of(
            source=source,
            item=item,
            features=features,
            log=log,
            where=where,
            sheet=sheet,
            layout=layout,
            key=key,
        )
        table = stated.read(data)
        loaded = load_measurements(table, stated)
        items, names = loaded.data, loaded.names
        assert isinstance(items, Measurements)
        assert names is not None
        require_sources(items, 3, "Fitting a model")
        # A trace of variance keeps features that sum to 1 from making the matrices singular.
        within = items.residuals.T @ items.residuals / items.degrees
        within += np.diag(1e-8 * scale_of(items.values) ** 2)
        root, centre = np.linalg.cholesky(within), items.means.mean(0)
        white = np.linalg.solve(root, (items.means - centre).T)
        spread, axes = np.linalg.eigh(white @ white.T / (len(items.starts) - 1))
        between = root @ axes * np.sqrt(np.maximum(spread - np.mean(1 / items.counts), 1e-4))
        if known_source is None:
            rarity = ((axes.T @ white) ** 2 / np.maximum(spread, 1e-4)[:, None]).sum(0)
            index = int(np.argsort(rarity)[len(rarity) // 2])
        elif known_source in names:
            index = names.to_list().index(known_source)
        else:
            raise InputError(f"{table.name} has no source {known_source!r}; mend --known-source.")
        model = cls(items.means[index], within, centre, between @ between.T, len(centre))
        model.inputs = loaded.inputs
        model.notes = (*loaded.notes, f"The known source is {names[index]!r} of {table.name}.")
        return model

    def known(self, count: int, rng: np.random.Generator) -> Floats:
        return self.mu_x + rng.standard_normal((count, len(self.mu_x))) @ self._within.T

    def alternative(self, count: int, rng: np.random.Generator) -> Floats:
        return self.mu_b + rng.standard_normal((count, len(self.mu_x))) @ self._total.T

    def population(self, sources: int, replicates: int, rng: np.random.Generator) -> Floats:
        offsets = rng.standard_normal((sources, len(self.mu_x))) @ self._between.T
        items = self.known(sources * replicates, rng) - self.mu_x + self.mu_b
        return items + np.repeat(offsets, replicates, axis=0)

    def log10_lr(self, y: Floats) -> Floats:
        def log_density(mean: Floats, root: Floats) -> Floats:
            white = (y - mean) @ np.linalg.inv(root).T
            return -(white**2).sum(1) / 2 - np.log(root.diagonal()).sum()

        return (log_density(self.mu_x, self._within) - log_density(self.mu_b, self._total)) / LN10

    def infinite_expectations(self) -> tuple[bool, bool]:
        """The LR is bounded. E[1/LR | Hd] diverges if sources vary as much as items, anywhere."""
        white = np.linalg.solve(self._within, self._between)
        return False, bool(np.linalg.norm(white, 2) >= 1)

    def leading(self, dimension: int) -> Model:
        part = slice(dimension)
        covariances = self.cov_w[part, part], self.cov_b[part, part]
        means = self.mu_x[part], self.mu_b[part]
        return MultivariateNormal(means[0], covariances[0], means[1], covariances[1], dimension)

    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("mu_x", "mu_b", "cov_w", "cov_b")}


@dataclass(frozen=True)
class Beta(Model):
    """Independent Beta coordinates, with the shapes of the known and of one other source."""

    known_shapes: tuple[float, float] = (2.0, 1.0)
    other_shapes: tuple[float, float] = (1.0, 2.0)
    dimension: int = 5
    name = "beta"
    notes = (
        "The paper prints Beta(2, 1) for both sources, which would make every LR 1. The default "
        "here is Beta(2, 1) against Beta(1, 2).",
    )

    def __post_init__(self) -> None:
        for shape in (*self.known_shapes, *self.other_shapes):
            check_range("A Beta shape", shape, 0.2, 1e6)
        check_range("--dimension", self.dimension, 1, capacity.FEATURES)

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

    def parameters(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Distributions(Model):
    """Any two frozen SciPy distributions: the known source's, and the alternative's."""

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


def _root(covariance: Floats, option: str) -> Floats:
    try:
        if np.allclose(covariance, covariance.T, atol=1e-12 * abs(covariance).max()):
            return np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        pass
    raise InputError(f"{option} must be symmetric and positive definite, with variances above 0.")
