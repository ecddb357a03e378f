"""The error rates of a study: each error type under each treatment of inconclusives."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from probanda import parallel
from probanda.stats.estimate import clopper_pearson, upper_bound
from probanda.study.data import headline
from probanda.study.data.counts import Counts
from probanda.study.data.study import TREATMENTS, WRONG, Study
from probanda.study.measures.association import association
from probanda.study.measures.concentration import Concentration, most_errors
from probanda.study.measures.sensitivity import sensitivity
from probanda.study.models import fits
from probanda.study.models.diagnostics import Diagnostics, diagnose
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import beta_binomial
from probanda.study.models.scenarios import envelope, fit_scenarios
from probanda.study.results import Analysis, Bound, ErrorType, Range

MODELS = ("naive", "ignorable", "nonignorable-eb", "nonignorable")
DEFAULT_MODELS = ("naive", "ignorable", "nonignorable")
UNCONVERGED = "its sampler did not converge"
_PLACEBOS = {"nonignorable-eb": "placebo_eb", "nonignorable": "placebo"}

_Key = tuple[str, str]


@dataclass(frozen=True)
class Settings:
    models: tuple[str, ...]
    priors: Priors
    pool_dropouts: bool
    tipping_rate: float
    diagnostics: bool
    seed: int
    jobs: int | None


def error_rates(study: Study, settings: Settings) -> dict[str, ErrorType]:
    """The analyses for each ground truth."""
    counts = {
        (truth, treatment): arm.counts(treatment, settings.pool_dropouts)
        for truth, arm in study.arms.items()
        for treatment in TREATMENTS
    }
    analyses = {key: _analysis(study, key, each, settings) for key, each in counts.items()}
    wanted = [
        (key, model)
        for key, analysis in analyses.items()
        for model in settings.models
        if model in _PLACEBOS and _field(model) not in analysis.not_applicable
    ]
    tasks = [(counts[key], model) for key, model in wanted]
    found = fit_scenarios(tasks, study.examiners, settings.priors, settings.seed, settings.jobs)
    for (key, model), scenario in zip(wanted, found, strict=True):
        failed = {_field(model): UNCONVERGED}
        change: dict[str, Any] = {"not_applicable": analyses[key].not_applicable | failed}
        if scenario:
            change = {_field(model): scenario.fit, _PLACEBOS[model]: scenario.placebo}
        analyses[key] = replace(analyses[key], **change)
    analyses = {key: _with_envelope(each, counts[key]) for key, each in analyses.items()}
    if settings.diagnostics:
        keys = [key for key, analysis in analyses.items() if analysis.new_examiners]
        work = partial(_diagnose, settings=settings)
        pairs = [(counts[key], analyses[key]) for key in keys]
        checked = list(parallel.run(work, pairs, settings.jobs, "Checking the models"))
        for key, diagnostics in zip(keys, checked, strict=True):
            analyses[key] = replace(analyses[key], diagnostics=diagnostics)
    return {truth: _error_type(study, truth, analyses) for truth in study.arms}


def _error_type(study: Study, truth: str, analyses: dict[_Key, Analysis]) -> ErrorType:
    arm, leaning = study.arms[truth], f"probable-{WRONG[truth]}"
    examiners, items = study.tallies(*study.errors(truth, TREATMENTS[0]))
    leanings = int(arm.given(leaning).sum())
    either = {truth: study.scale.meaning(WRONG[truth], leaning)}

    def most(names: tuple[str, ...], tally: headline.Tally | None) -> tuple[Concentration, ...]:
        return most_errors(names, *np.array(tally, int)) if names and tally else ()

    return ErrorType(
        inconclusive_correct=analyses[truth, TREATMENTS[0]],
        inconclusive_missing=analyses[truth, TREATMENTS[1]],
        items=None if arm.by_item is None else int(np.count_nonzero(arm.by_item.any(1))),
        wrong_leanings=leanings,
        with_wrong_leanings=study.rate(either, study.scale.answers) if leanings else None,
        examiners_with_most_errors=most(study.examiners, examiners),
        items_with_most_errors=most(study.responses.item_names if study.responses else (), items),
    )


def _with_envelope(analysis: Analysis, counts: Counts) -> Analysis:
    """If items were skipped, the ignorable model alone would promise too much."""
    reasons = analysis.not_applicable
    if not counts.unanswered.any():
        reason = "no item is known to be unanswered"
    elif analysis.ignorable and (analysis.nonignorable or not counts.skipped.any()):
        return replace(analysis, if_answered=envelope(analysis.ignorable, analysis.nonignorable))
    else:
        reason = reasons.get("nonignorable", "it needs the ignorable and non-ignorable models")
    return replace(analysis, not_applicable=reasons | {"if_answered": reason})


def _field(model: str) -> str:
    return model.replace("-", "_")


def _bound(upper: np.ndarray) -> Bound:
    return Bound(float(upper), float(1 / upper))


def _analysis(study: Study, key: _Key, counts: Counts, settings: Settings) -> Analysis:
    """Everything but the non-ignorable fits, which are spread over the cores."""
    errors, responses, assigned = (
        int(each.sum()) for each in (counts.errors, counts.responses, counts.assigned)
    )
    unanswered = assigned - responses
    figures: dict[str, Any] = {}
    if responses:
        figures |= {
            "observed": clopper_pearson(errors, responses),
            "pcast": _bound(upper_bound(errors, responses)),
            "sensitivity": sensitivity(errors, responses, assigned, settings.tipping_rate),
        }
    if study.examiners:
        responded = counts.responses > 0
        figures["unit_nonresponse"] = float(1 - responded[counts.assigned > 0].mean())
        if responses:
            figures["item_nonresponse"] = 1 - responses / int(counts.assigned[responded].sum())

    fields = [_field(model) for model in settings.models]
    if not study.examiners or not responses:
        reason = "totals say nothing of examiners" if responses else "no item was answered"
        reasons = dict.fromkeys(["clustered", "new_examiners", *fields], reason)
    else:
        figures |= _by_examiner(study, key, counts, settings)
        obstacle = fits.nonignorable_obstacle(counts)
        reasons = {f: obstacle for f in fields if obstacle and f.startswith("nonignorable")}
    span = Range(errors / assigned, (errors + unanswered) / assigned)
    return Analysis(
        errors=errors,
        responses=responses,
        assigned=assigned,
        assigned_known=study.arms[key[0]].assigned_known,
        range=span,
        unanswered_share=unanswered / assigned,
        not_applicable=reasons,
        **figures,
    )


def _by_examiner(study: Study, key: _Key, counts: Counts, settings: Settings) -> dict[str, Any]:
    posterior = beta_binomial(counts.errors, counts.correct, settings.priors)
    tallies = study.tallies(*study.errors(*key))
    figures: dict[str, Any] = {
        "clustered": headline.estimate(*tallies),
        "clustered_bound": _bound(headline.limits(*tallies, 0.05)[1]),
        "new_examiners": fits.new_examiners(counts),
        "association": association(counts, posterior, settings.seed),
    }
    if "naive" in settings.models:
        figures["naive"] = fits.naive(counts, posterior, study.examiners)
    if "ignorable" in settings.models:
        figures["ignorable"] = fits.ignorable(counts, posterior, study.examiners, settings.priors)
    if study.responses:
        figures["examiners_and_items"] = figures["clustered"]
    return figures


def _diagnose(task: tuple[Counts, Analysis], settings: Settings) -> Diagnostics:
    counts, analysis = task
    return diagnose(counts, analysis.models(), settings.priors, settings.seed)
