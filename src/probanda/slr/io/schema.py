"""Format 2 of the model file, field by field.

These classes are the format. They never follow a change to the classes in memory, which each names
in ``builds``; where the two come to differ, the difference is bridged here.
"""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt
from pydantic_core import core_schema

from probanda import provenance, verbal
from probanda.messages import Message
from probanda.plain import plain
from probanda.slr import safeguards
from probanda.slr.calibration import calibration, misleading
from probanda.slr.data import features, reduction
from probanda.slr.results import background, fitted
from probanda.slr.safeguards import gaps, population, ranges
from probanda.slr.scorers import (
    committee,
    forest_views,
    fusion,
    logs,
    simple,
    stabiliser,
    trees,
    two_level,
)
from probanda.slr.validation import criteria
from probanda.stats import estimate


@dataclass(frozen=True)
class _Array:
    """Nested lists of finite numbers in the file, and an array once read."""

    dtype: type
    dimensions: int

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        nested: Any = core_schema.float_schema(allow_inf_nan=False)
        if self.dtype is np.int32:
            nested = core_schema.int_schema(ge=-1, lt=2**31)
        for _ in range(self.dimensions):
            nested = core_schema.list_schema(nested)
        return core_schema.no_info_after_validator_function(
            lambda lists: np.array(lists, self.dtype), nested
        )


Vector = Annotated[np.ndarray, _Array(np.float64, 1)]
Matrix = Annotated[np.ndarray, _Array(np.float64, 2)]
Indices = Annotated[np.ndarray, _Array(np.int32, 1)]
Names = tuple[str, ...]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    builds: ClassVar[type]

    def built(self) -> Any:
        """The object in memory that this part of a file stands for."""
        return self.builds(**{name: _built(value) for name, value in self if name != "kind"})


def _built(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_built, value))
    return value.built() if isinstance(value, Part) else value


def described(value: Any) -> Any:
    """An object in memory as the plain data of a file."""
    if isinstance(value, Message):
        return value.marked
    if isinstance(value, tuple):
        return [described(each) for each in value]
    if (part := _part_for(value)) is None:
        return plain(value)
    data = {}
    for name, field in part.model_fields.items():
        own = field.default if name == "kind" else described(getattr(value, name))
        # A field that may be left out is, while it says nothing.
        if name == "kind" or field.is_required() or own != plain(field.default):
            data[name] = own
    return data


def holds(scorer: Any) -> bool:
    return _part_for(scorer) is not None


def _part_for(value: Any) -> type[Part] | None:
    parts = {part.builds: part for part in Part.__subclasses__()}
    return next((parts[kind] for kind in type(value).__mro__ if kind in parts), None)


class Features(Part):
    builds = features.Features
    names: Names
    logged: Names
    sort_by: Names
    detection_limits: tuple[tuple[str, float], ...] = ()


class Logs(Part):
    builds = logs.Logs
    units: Vector


class Stabiliser(Part):
    builds = stabiliser.Stabiliser
    logs: Logs
    knots: Matrix
    values: Matrix
    end_slopes: Matrix


class Trees(Part):
    builds = trees.Trees
    roots: Indices
    feature: Indices
    right: Indices
    value: Vector


class Given(Part):
    builds = simple.Given
    kind: Literal["given"] = "given"


class Distance(Part):
    builds = simple.Distance
    kind: Literal["distance"] = "distance"
    metric: Literal["euclidean", "squared", "manhattan", "cosine"]
    axes: Matrix


class TwoLevel(Part):
    builds = two_level.TwoLevel
    kind: Literal["two-level"] = "two-level"
    origin: Vector
    axes: Matrix
    centres: Matrix
    spread: Vector


class Forest(Part):
    builds = simple.Forest
    kind: Literal["forest"] = "forest"
    trees: Trees
    scale: Vector
    both_items: bool


class ItemViews(Part):
    builds = fusion.ItemViews
    kind: Literal["item-views"] = "item-views"
    stabiliser: Stabiliser
    origin: Vector
    within: Matrix
    between: Matrix
    landmarks: Matrix
    rarest: Vector


class FeatureViews(Part):
    builds = fusion.FeatureViews
    kind: Literal["feature-views"] = "feature-views"
    centre: Vector
    scale: Vector
    slopes: Vector
    trees: Trees


class ForestViews(Part):
    builds = forest_views.ForestViews
    kind: Literal["forest-views"] = "forest-views"
    stabiliser: Stabiliser
    normal: TwoLevel
    kernel: TwoLevel
    white: Matrix
    trees: Trees


class Blend(Part):
    builds = fusion.Blend
    kind: Literal["blend"] = "blend"
    views: ItemViews | FeatureViews | ForestViews = Field(discriminator="kind")
    weights: Vector
    intercept: float


class Committee(Part):
    builds = committee.Committee
    kind: Literal["committee"] = "committee"
    members: tuple[Annotated[Distance | TwoLevel | Blend, Field(discriminator="kind")], ...] = (
        Field(min_length=1)
    )


class Ranges(Part):
    builds = ranges.Ranges
    low: Vector
    high: Vector


class FlooredRanges(Part):
    builds = ranges.FlooredRanges
    low: Vector
    high: Vector
    floor: Vector


class Gaps(Part):
    builds = gaps.Gaps
    stabiliser: Stabiliser
    stable: Vector
    raw: Vector
    exceeded: float


class Edge(Part):
    builds = population.Edge
    distance: float
    low: Vector
    high: Vector


class Population(Part):
    builds = population.Population
    origin: Vector
    axes: Matrix
    landmarks: Matrix
    reach: float
    edge: Edge | None


class ItemSafeguards(Part):
    builds = safeguards.ItemSafeguards
    kind: Literal["items"] = "items"
    gaps: Gaps
    logs: Logs
    ranges: Ranges | FlooredRanges
    population: Population


class RowSafeguards(Part):
    builds = safeguards.RowSafeguards
    kind: Literal["rows"] = "rows"
    ranges: Ranges
    both_ways: bool


class Calibrator(Part):
    builds = calibration.Calibrator
    method: str
    direction: Literal[-1, 1]
    knots: Vector
    curve: Vector
    limits: tuple[float, float]


class MisleadingRates(Part):
    builds = misleading.MisleadingRates
    basis: Literal["calibration data", "validation"]
    highest: Vector
    lowest: Vector
    tails: Matrix


class Calibration(Part):
    builds = calibration.Calibration
    calibrator: Calibrator
    scores: Vector
    low: Vector
    high: Vector
    edges: Vector
    same: Vector
    different: Vector
    span: tuple[float, float]
    overlap: tuple[float, float] | None
    support: tuple[int, int]
    rates: tuple[MisleadingRates, ...]


class Estimate(Part):
    builds = estimate.Estimate
    estimate: float
    low: float
    high: float


class Verdict(Part):
    builds = criteria.Verdict
    criterion: str
    value: float | None
    passed: bool
    group: str | None


class InputFile(Part):
    builds = provenance.InputFile
    name: str
    sha256: str
    option: str = ""


class Scale(Part):
    builds = verbal.VerbalScale
    name: str
    edges: tuple[float, ...]
    labels: Names
    inclusive: tuple[bool, ...]


class Covered(Part):
    builds = criteria.Covered
    replicates: tuple[int, int]
    cllr: Estimate


class Record(Part):
    builds = criteria.Record
    method: str
    replicates: tuple[int, int]
    passed: bool
    criteria: tuple[Verdict, ...]
    cllr: Estimate
    cllr_min: Estimate
    eer: Estimate
    calibrated: bool | None
    inputs: tuple[InputFile, ...]
    scale: Scale | None
    name: str | None = None
    scope: str | None = None
    others: tuple[Covered, ...] = ()


class Provenance(Part):
    builds = provenance.Provenance
    inputs: tuple[InputFile, ...]
    options: dict[str, Any]
    seed: int
    version: str
    job: str = ""


class Background(Part):
    builds = background.Background
    logs: Logs
    quantiles: Matrix
    deviations: Vector
    sources: PositiveInt
    degrees: int


class Reduction(Part):
    builds = reduction.Reduction
    order: Indices
    scale: Vector
    starts: Indices
    relative: Indices
    base: Vector
    shape: Vector
    heights: tuple[Vector, ...]


class Model(Part):
    builds = fitted.Fitted
    takes: Literal["scores", "comparison features", "measurements"]
    features: Features
    source_columns: Names
    item_columns: Names
    scorer_name: str
    scorer: Given | Distance | TwoLevel | Forest | Blend | Committee = Field(discriminator="kind")
    safeguards: ItemSafeguards | RowSafeguards = Field(discriminator="kind")
    sizes: tuple[tuple[PositiveInt, PositiveInt], ...]
    calibrations: tuple[Calibration, ...]
    construction: str
    sources: int | None
    validation: Record | None
    notes: Names
    provenance: Provenance
    first_format: int
    background: Background | None = None
    reduction: Reduction | None = None
    non_detects: Literal["weaker of two fills"] | None = None
