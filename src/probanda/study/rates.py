"""The error rates of a study: each error type under each treatment of inconclusives."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from probanda import parallel
from probanda.options.study import AnalyseOptions
from probanda.stats.estimate import clopper_pearson, upper_bound
from probanda.study.data import headline
from probanda.study.data.counts import Counts
from probanda.study.data.study import TREATMENTS, WRONG, Study
from probanda.study.effects import crossed
from probanda.study.effects.crossed import Crossed
from probanda.study.measures.association import association
from probanda.study.measures.concentration import Concentration, most_errors
from probanda.study.measures.sensitivity import sensitivity
from probanda.study.measures.spread import spread
from probanda.study.models import fits
from probanda.study.models.diagnostics import Diagnostics, diagnose
from probanda.study.models.priors import Priors
from probanda.study.models.protocol import Evidence, Model, NotApplicable
from probanda.study.models.scenarios import envelope
from probanda.study.results import ESTIMATES, Analysis, Bound, ErrorType, Range

# A study with fewer assigned items is slower on two cores than on one.
FEW_ASSIGNED = 4000
_Key = tuple[str, str]


def error_rates(
    study: Study, models: list[Model], with_crossed: bool, options: AnalyseOptions
) -> dict[str, ErrorType]:
    """The analyses for each ground truth."""
    assigned = sum(int(arm.assigned.sum()) for arm in study.arms.values())
    jobs = parallel.suited(options.jobs, small=assigned < FEW_ASSIGNED)
    truths = [*study.arms] * with_crossed
    fitting = partial(_crossed, study=study, options=options)
    fitted = parallel.run(fitting, truths, jobs, "Fitting the crossed model")
    by_truth = dict(zip(truths, fitted, strict=True))
    evidence = {
        (truth, treatment): Evidence(study, truth, treatment, options)
        for truth in study.arms
        for treatment in TREATMENTS
    }
    analysing = partial(_analysis, models=models, crossed_fits=by_truth)
    analysed = parallel.run(analysing, [*evidence.values()], jobs, "Fitting the models")
    analyses = dict(zip(evidence, analysed, strict=True))
    if options.diagnostics:
        keys = [key for key, analysis in analyses.items() if analysis.new_examiners]
        tasks = [(evidence[key].counts, analyses[key].models()) for key in keys]
        work = partial(
            _diagnose, priors=Priors(options.prior_mu, options.prior_tau), seed=options.seed
        )
        checked = list(parallel.run(work, tasks, jobs, "Checking the models"))
        for key, diagnostics in zip(keys, checked, strict=True):
            analyses[key] = replace(analyses[key], diagnostics=diagnostics)
    return {truth: _error_type(study, truth, analyses, by_truth.get(truth)) for truth in study.arms}


def _crossed(truth: str, study: Study, options: AnalyseOptions) -> Crossed | str:
    """The fit, or the reason for none."""
    try:
        return crossed.fit(study, truth, options)
    except NotApplicable as reason:
        return str(reason)


def _error_type(
    study: Study, truth: str, analyses: dict[_Key, Analysis], fit: Crossed | str | None
) -> ErrorType:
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
        crossed=fit if isinstance(fit, Crossed) else None,
        spread=spread(study, truth),
    )


def _with_envelope(analysis: Analysis, counts: Counts) -> Analysis:
    """If items were skipped, the ignorable model alone would promise too much."""
    reasons = analysis.not_applicable
    if not counts.unanswered.any():
        reason = "no item is known to be unanswered"
    elif analysis.ignorable and (analysis.nonignorable or not counts.skipped.any()):
        limits = envelope(analysis.ignorable, analysis.nonignorable, analysis.crossed)
        return replace(analysis, if_answered=limits)
    else:
        reason = reasons.get("nonignorable", "it needs the ignorable and non-ignorable models")
    return replace(analysis, not_applicable=reasons | {"if_answered": reason})


def _key(model: Model) -> str:
    return model.name.replace("-", "_")


def _bound(upper: np.ndarray) -> Bound:
    return Bound(float(upper), float(1 / upper))


def _analysis(
    evidence: Evidence, models: list[Model], crossed_fits: dict[str, Crossed | str]
) -> Analysis:
    counted, fit = _counted(evidence), crossed_fits.get(evidence.truth)
    if not (evidence.study.examiners and counted.responses):
        reason = "totals say nothing of examiners" if counted.responses else "no item was answered"
        keys = "clustered", "new_examiners", *map(_key, models)
        analysis = replace(counted, not_applicable=dict.fromkeys(keys, reason))
    else:
        analysis = _with_models(_over_examiners(counted, evidence), evidence, models)
    if isinstance(fit, Crossed):
        answered = evidence.treatment == TREATMENTS[0]
        analysis = replace(analysis, crossed=fit.if_answered if answered else fit.if_decided)
    elif fit:
        analysis = replace(analysis, not_applicable=analysis.not_applicable | {"crossed": fit})
    return _with_envelope(analysis, evidence.counts)


def _counted(evidence: Evidence) -> Analysis:
    """The figures that need only the totals."""
    counts = evidence.counts
    errors, responses = int(counts.errors.sum()), int(counts.responses.sum())
    assigned = int(counts.assigned.sum())
    unanswered = assigned - responses
    analysis = Analysis(
        errors=errors,
        responses=responses,
        assigned=assigned,
        assigned_known=evidence.study.arms[evidence.truth].assigned_known,
        range=Range(errors / assigned, (errors + unanswered) / assigned),
        unanswered_share=unanswered / assigned,
    )
    if evidence.study.examiners:
        responded = counts.responses[counts.assigned > 0] > 0
        analysis = replace(analysis, unit_nonresponse=float(1 - responded.mean()))
    if not responses:
        return analysis
    return replace(
        analysis,
        observed=clopper_pearson(errors, responses),
        pcast=_bound(upper_bound(errors, responses)),
        sensitivity=sensitivity(errors, responses, assigned, evidence.options.tipping_rate),
    )


def _over_examiners(analysis: Analysis, evidence: Evidence) -> Analysis:
    study, counts = evidence.study, evidence.counts
    tallies = study.tallies(*study.errors(evidence.truth, evidence.treatment))
    clustered = headline.estimate(*tallies)
    return replace(
        analysis,
        item_nonresponse=1 - analysis.responses / int(counts.assigned[counts.responses > 0].sum()),
        clustered=clustered,
        clustered_bound=_bound(headline.limits(*tallies, 0.05)[1]),
        examiners_and_items=clustered if study.responses else None,
        new_examiners=fits.new_examiners(counts),
        association=association(counts, evidence.posterior, evidence.options.seed),
    )


def _with_models(analysis: Analysis, evidence: Evidence, models: list[Model]) -> Analysis:
    figures: dict[str, Any] = {}
    reasons = {}
    for model in models:
        try:
            figures |= model.fit(evidence)
        except NotApplicable as reason:
            reasons[_key(model)] = str(reason)
    others = {name: figures.pop(name) for name in list(figures) if name not in ESTIMATES}
    return replace(analysis, **figures, other_models=others, not_applicable=reasons)


def _diagnose(
    task: tuple[Counts, dict[str, fits.ModelFit]], priors: Priors, seed: int
) -> Diagnostics:
    return diagnose(*task, priors, seed)
