"""A study's tables, for spreadsheets and data frames."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from probanda.arrays import Ints
from probanda.stats.estimate import Estimate
from probanda.study.data.study import RIGHT, WRONG, Arm, Study
from probanda.study.models.fits import ModelFit
from probanda.study.results import StudyResult

Record = dict[str, Any]


def tables(result: StudyResult) -> dict[str, Any]:
    rates, examiners, sensitivity = [], [], []
    for error_type, treatment, analysis in result.analyses():
        key = {"error_type": error_type, "treatment": treatment}
        counts = {name: getattr(analysis, name) for name in ("errors", "responses", "assigned")}
        known = {"assigned_known": analysis.assigned_known}
        for name, value in analysis.estimates():
            rates.append(key | counts | {"figure": name} | _three(value) | known)
            if name == "clustered" and analysis.examiners_and_items:
                rates.append(rates[-1] | {"figure": "examiners_and_items"})
            if isinstance(value, ModelFit):
                named = value.examiners.items()
                examiners += [key | {"model": name, "examiner": k} | vars(v) for k, v in named]
        rates.append(key | counts | {"figure": "range"} | vars(analysis.range) | known)
        if curve := analysis.sensitivity:
            points = zip(curve.odds_ratios, curve.rates, strict=True)
            sensitivity += [key | {"odds_ratio": k, "rate": value} for k, value in points]
    return {
        "rates": rates,
        "counts": [
            {"truth": truth, "conclusion": name, "count": count}
            for truth, row in result.table.items()
            for name, count in row.items()
        ],
        "conclusion-rates": result.conclusion_rates,
        "accuracy": [result.accuracy],
        **_unit_counts(result.data),
        "examiners": examiners,
        "sensitivity": sensitivity,
        "inconclusives": _records(result.inconclusives, "truth", "different", "same", "pooled"),
        "agreement": _records(result, "measure", "repeatability", "reproducibility"),
        "conclusions": _conclusions(result),
        "breakdown": result.breakdown,
        "contrasts": result.contrasts,
        **_crossed(result),
        "item-lrs": result.ordered.items if result.ordered else (),
    }


def _crossed(result: StudyResult) -> dict[str, list[Record]]:
    items, examiners, covariates = [], [], []
    for name, both in result.error_types():
        if found := both.crossed:
            key = {"error_type": name}
            items += [key | {"item": k} | vars(v) for k, v in found.items.items()]
            examiners += [key | {"examiner": k} | vars(v) for k, v in found.examiners.items()]
            covariates += [key | vars(each) for each in found.covariates]
    return {"item-difficulty": items, "examiner-proficiency": examiners, "covariates": covariates}


def _unit_counts(study: Study) -> dict[str, pl.DataFrame]:
    examiners, items = [], []
    for arm in study.arms.values() if study.examiners else ():
        frame = _counts("examiner", study.examiners, arm, arm.tally)
        if arm.assigned_known:
            frame = frame.with_columns(assigned=arm.assigned[: len(frame)])
        examiners.append(frame)
        if study.responses and arm.by_item is not None:
            frame = _counts("item", study.responses.item_names, arm, arm.by_item)
            items.append(frame.filter(np.asarray(arm.by_item.any(1))))
    found = {"examiner-counts": examiners, "item-counts": items}
    return {
        name: pl.concat(parts or [pl.DataFrame()], how="diagonal") for name, parts in found.items()
    }


def _counts(unit: str, names: Sequence[str], arm: Arm, tally: Ints) -> pl.DataFrame:
    meanings = {
        "errors": WRONG[arm.truth],
        "correct": RIGHT[arm.truth],
        "inconclusive": "inconclusive",
        "no_value": "no-value",
    }
    # Those who dropped out come last, and have no names.
    counts = {k: tally[: len(names), arm.scale.meaning(m)].sum(1) for k, m in meanings.items()}
    return pl.DataFrame({unit: names, "truth": [arm.truth] * len(names), **counts})


def _conclusions(result: StudyResult) -> Iterator[Record]:
    for each in result.conclusion_lrs.conclusions if result.conclusion_lrs else ():
        yield {
            "conclusion": each.conclusion,
            "log10_lr": each.log10_lr,
            "log10_low": each.low,
            "log10_high": each.high,
            "limited": each.limited,
            "log10_worst_case": each.worst_case,
        }


def _records(holder: object, column: str, *names: str) -> list[Record]:
    return [{column: name} | vars(found) for name in names if (found := getattr(holder, name))]


def _three(value: Estimate) -> dict[str, float]:
    return {"estimate": value.estimate, "low": value.low, "high": value.high}
