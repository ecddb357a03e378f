"""``validate``: how a system performs on sources that it has never seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from probanda import capacity, tables
from probanda.arrays import LN10, Ints
from probanda.errors import InputError, check_count, check_seed, choose, listing
from probanda.estimate import Estimate
from probanda.result import NOT_IN_JSON, Provenance, Result, given
from probanda.slr import training
from probanda.slr.assessment import UNLIMITED, Assessment, assess
from probanda.slr.bins import Bins
from probanda.slr.calibrators import CALIBRATORS
from probanda.slr.compared import Compared
from probanda.slr.comparisons import FEWEST_UNITS, Pairs
from probanda.slr.criteria import BASELINE, Criterion, Record, Verdict, group_baseline
from probanda.slr.fitting import Recipe, build, construction_of, load_input
from probanda.slr.folds import FOLDS, deal
from probanda.slr.held_out import HeldOut, hold_out
from probanda.slr.layout import Layout, Loaded
from probanda.slr.measurements import Measurements, Sizes
from probanda.slr.misleading import MisleadingRates
from probanda.slr.reading import load
from probanda.slr.scorers import Learner, learner_for
from probanda.slr.system import System
from probanda.tables import Names, labels, names_in
from probanda.verbal import Scale, scale_named


@dataclass(frozen=True)
class Summary:
    """The main measures of one system, or of one condition; None where too few were held out."""

    name: str
    same_source_units: int
    different_source_units: int
    cllr: Estimate | None = None
    cllr_min: Estimate | None = None
    eer: Estimate | None = None

    @classmethod
    def of(cls, name: str, pairs: Pairs, found: Assessment | None) -> "Summary":
        measures = (found.cllr, found.cllr_min, found.eer) if found else ()
        return cls(name, *pairs.supported, *measures)


@dataclass(frozen=True)
class Validation(Assessment, Result):
    """The measures of the first scorer and calibrator; ``systems`` compares all that were named.

    ``system`` is that first one fitted to all the data. It takes its limits, its rates of
    misleading evidence and its verbal scale from this validation.
    """

    passed: bool
    criteria: tuple[Verdict, ...]
    method: str
    replicates: Sizes
    scorer: str | None
    calibrator: str | None
    systems: tuple[Summary, ...]
    breakdown: tuple[Summary, ...]
    scale: Scale
    notes: tuple[str, ...]
    provenance: Provenance
    system: System | None = field(repr=False, compare=False, metadata=NOT_IN_JSON)
    held_out: Bins = field(repr=False, compare=False, metadata=NOT_IN_JSON)


def validate(
    data: tables.Data = None,
    *,
    same: Any = None,
    different: Any = None,
    test: tables.Data = None,
    score: Names = None,
    source_a: Names = None,
    source_b: Names = None,
    truth: str | None = None,
    count: str | None = None,
    diagonal: str | None = None,
    source: Names = None,
    item: Names = None,
    features: Names = None,
    log: Names = None,
    map: labels.LabelMap = None,
    where: tables.Conditions = None,
    sheet: str | None = None,
    layout: str | None = None,
    key: tables.Data = None,
    scorer: Any = None,
    calibrator: Names = "spline",
    construction: str | None = None,
    lr: str | None = None,
    log10_lr: str | None = None,
    ln_lr: str | None = None,
    folds: int = FOLDS,
    replicates: Sizes | int = (1, 1),
    by: str | None = None,
    require: Names = None,
    scale: str = "evett",
    seed: int = 0,
    jobs: int | None = None,
) -> Validation:
    """Validate by folds that hold out whole sources, or on a separate ``test`` table.

    It takes the options of ``fit``. Several scorers or calibrators are compared on the same
    folds. ``lr``, ``log10_lr`` or ``ln_lr`` names a column of another tool's LRs, which are judged
    as they are. ``require`` lists criteria such as ``"cllr<=0.2"``.
    """
    check_seed(seed)
    check_count("--folds", folds, 2, 100)
    verbal = scale_named(scale)
    required = [Criterion.parse(text) for text in names_in(require)]
    methods = [choose("calibrator", name, CALIBRATORS) for name in names_in(calibrator or "spline")]
    columns = Layout.of(
        score=score,
        source_a=source_a,
        source_b=source_b,
        truth=truth,
        count=count,
        diagonal=diagonal,
        source=source,
        item=item,
        features=features,
        log=log,
        map=map,
        where=where,
        sheet=sheet,
        layout=layout,
        key=key,
        by=by,
    )
    external = {k: v for k, v in (("lr", lr), ("log10_lr", log10_lr), ("ln_lr", ln_lr)) if v}
    if external:
        if (
            columns.score
            or columns.features
            or columns.log
            or scorer is not None
            or test is not None
            or len(external) > 1
        ):
            raise InputError(
                "--lr, --log10-lr and --ln-lr judge one column as it is; give no other score."
            )
        columns = replace(columns, score=[*external.values()], ratios="plain" if lr else "logged")
    loaded = tested = load_input(data, same, different, columns)
    construction_of(loaded, construction)
    counts = np.atleast_1d(replicates).tolist()
    sizes = max(counts), min(counts)
    if sizes not in loaded.data.supported_sizes():
        supported = ", ".join(f"{k} {q}" for k, q in loaded.data.supported_sizes())
        raise InputError(f"These data support only --replicates {supported}.")
    notes = list(loaded.notes)
    if external:
        assert isinstance(loaded.data, Compared)
        learners, methods, method = [], [], "LRs from another tool, judged as they are"
        lrs = loaded.data.values / (LN10 if ln_lr else 1)
        found = [HeldOut(lrs, lrs[:, 0], loaded.data.rows, UNLIMITED)]
    else:
        learners = [learner_for(each, loaded.data) for each in _scorers(scorer)]
        tests: list[Any]
        if test is None:
            tests, method = _folds(loaded, learners, folds, seed)
        else:
            tested = load(test, columns, loaded.features)
            notes += [*tested.notes, *_shared_sources(loaded, tested)]
            tests, method = [tested.data], "a separate test file"
        recipes = [Recipe(loaded.features.names, each, methods) for each in learners]
        found = [hold_out(loaded.data, tests, each, sizes, seed, jobs) for each in recipes]

    if isinstance(loaded.data, Measurements):
        method += ", {} v {} replicates".format(*sizes)
    first = found[0]
    first.pairs.require(purpose="Among the held-out comparisons, validation")
    assessment, bins = assess(first.log10_lr[:, 0], first.pairs, verbal, first.free)
    criteria = dict.fromkeys([Criterion.parse(text) for text in BASELINE] + required)
    groups = list(_groups(first, tested, verbal))
    verdicts = (*(each.judge(assessment) for each in criteria), *_judged(groups, required))
    passed = all(verdict.passed for verdict in verdicts)
    if untested := [name for name, pairs, each in groups if each is None and pairs.same.any()]:
        notes.append(f"Too few comparisons to assess these conditions: {listing(untested)}.")
    systems = tuple(
        Summary.of(f"{learner.name} + {name}", held.pairs, _assessed(held, index, verbal))
        for learner, held in zip(learners, found, strict=False)
        for index, name in enumerate(methods)
        if len(learners) * len(methods) > 1
    )
    if systems:
        notes.append("Choosing the best of several systems on these folds flatters its figures.")
    system = None
    if learners:
        record = Record(
            method=method,
            replicates=sizes,
            passed=passed,
            criteria=verdicts,
            cllr=assessment.cllr,
            cllr_min=assessment.cllr_min,
            eer=assessment.eer,
            calibrated=assessment.lack_of_fit.calibrated,
            inputs=tested.inputs,
            scale=verbal,
        )
        system = build(loaded, columns, learners[0], methods[0], construction, seed, jobs)
        notes += system.notes
        system = system.validated(
            record, (assessment.elub.low, assessment.elub.high), _rates(first)
        )
    options = given(
        **(replace(columns, score=[]) if external else columns).options,
        **external,
        scorer=[learner.name for learner in learners],
        calibrator=methods,
        folds=None if external or test is not None else folds,
        replicates=sizes if isinstance(loaded.data, Measurements) else None,
        require=names_in(require),
        scale=scale,
    )
    return Validation(
        **vars(assessment),
        passed=passed,
        criteria=verdicts,
        method=method,
        replicates=sizes,
        scorer=learners[0].name if learners else None,
        calibrator=methods[0] if methods else None,
        systems=systems,
        breakdown=tuple(Summary.of(*group) for group in groups),
        scale=verbal,
        notes=tuple(dict.fromkeys(notes)),
        provenance=Provenance(tuple(dict.fromkeys(loaded.inputs + tested.inputs)), options, seed),
        system=system,
        held_out=bins,
    )


def _scorers(scorer: Any) -> Iterable[Any]:
    for each in (scorer or [None]) if isinstance(scorer, list | tuple) else [scorer]:
        yield from names_in(each) if isinstance(each, str) else [each]


def _folds(
    loaded: Loaded, learners: list[Learner], folds: int, seed: int
) -> tuple[list[Ints], str]:
    """The sources of each fold, and the method in words."""
    fewest = training.FEWEST_TO_LEARN + 2 if any(each.learned for each in learners) else 4
    training.require_sources(loaded.data, fewest, "Cross-validation")
    effort = min(each.effort for each in learners)
    rounds = deal(loaded.data, folds, effort, np.random.default_rng([seed, 0]))
    method = f"{len(rounds[0])} folds by {'row' if loaded.names is None else 'source'}"
    if len(rounds) > 1:
        method += f", in {len(rounds)} rounds"
    return [fold for each in rounds for fold in each], method


def _assessed(held: HeldOut, calibrator: int, scale: Scale) -> Assessment | None:
    if min(held.pairs.supported) < FEWEST_UNITS:
        return None
    return assess(held.log10_lr[:, calibrator], held.pairs, scale, held.free)[0]


_Group = tuple[str, Pairs, Assessment | None]


def _groups(held: HeldOut, loaded: Loaded, scale: Scale) -> Iterator[_Group]:
    condition = held.pairs.condition
    for code in [] if condition is None else np.unique(condition).tolist():
        parts = (
            divmod(code, capacity.CONDITIONS) if isinstance(loaded.data, Measurements) else [code]
        )
        name = " v ".join(loaded.conditions[part] for part in parts)
        rows = condition == code
        own = replace(held, log10_lr=held.log10_lr[rows], pairs=held.pairs.select(rows))
        yield name, own.pairs, _assessed(own, 0, scale)


def _judged(groups: list[_Group], required: list[Criterion]) -> Iterator[Verdict]:
    """The user's criteria fail for a condition too small to assess, unless its design is the cause:
    two conditions that no source shares have no same-source pairs."""
    for name, pairs, assessment in groups:
        if assessment or (pairs.same.any() and not pairs.same.all()):
            baseline = group_baseline(len(groups)) if assessment else []
            yield from (each.judge(assessment, name) for each in dict.fromkeys(baseline + required))


def _rates(held: HeldOut) -> MisleadingRates:
    bins = Bins.of(*held.pairs.samples(held.uncapped))
    return MisleadingRates.of("validation", bins, np.asarray, held.pairs.independent)


def _shared_sources(fitted: Loaded, tested: Loaded) -> list[str]:
    """Refuse a test file that repeats the fitted data, and note ids that the two share."""
    if type(fitted.data) is not type(tested.data):
        raise InputError("The test file must be of the same kind as the file that is fitted.")
    name = tested.inputs[0].name
    if fitted.inputs[0].content in {file.content for file in tested.inputs}:
        raise InputError(f"{name} is also the fitted file. Leave out --test to cross-validate.")
    if fitted.names is None or tested.names is None:
        return []

    def rows(loaded: Loaded) -> pl.Series:
        assert loaded.names is not None
        data = loaded.data
        ids = [data.source] if isinstance(data, Measurements) else [data.rows.a, data.rows.b]
        named = {f"id{i}": loaded.names.gather(np.asarray(c)) for i, c in enumerate(ids)}
        return pl.DataFrame(data.values, orient="row").with_columns(**named).hash_rows()

    copied = int(rows(tested).is_in(rows(fitted).implode()).sum())
    if copied > len(tested.data.values) / 20:
        raise InputError(
            f"{copied:,} rows of {name} are also in the fitted data. A test needs other sources: "
            "remove them, or leave out --test to cross-validate."
        )
    shared = int(tested.names.is_in(fitted.names.implode()).sum())
    note = (
        f"{shared:,} source ids are in both files. If they are the same sources, the test flatters."
    )
    return [note] if shared else []
