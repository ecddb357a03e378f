"""What a statement says of its LRs. It speaks of the findings, never of the propositions."""

import math
from collections.abc import Iterator

import numpy as np

from probanda.report.blocks import Bullets, Lead, TextTable
from probanda.sentences import Sentences
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.results.finding import Finding
from probanda.wording import counted, percent, ratio

PRIOR_LOG10_ODDS = (-6, -4, -3, -2, -1, 0)


def finding_at(result: Evaluation, row: int) -> Finding:
    return next(result.findings(np.array([row])))


def banner(result: Evaluation, words: Sentences) -> Iterator[Lead]:
    if result.validation and not result.validation.passed:
        yield Lead(words("failed"))


def name(finding: Finding, words: Sentences) -> str:
    if finding.known is None:
        return words("score", score=words.number(f"{finding.score:g}"))
    return words("pair", known=repr(finding.known), questioned=repr(finding.questioned))


def conclusion(result: Evaluation, finding: Finding, words: Sentences) -> str:
    comparison, lr = name(finding, words), words.number(ratio(finding.log10_lr))
    if finding.atypical:
        return f"{words('no_result', comparison=comparison)} {finding.caution(words)}"
    if finding.has_interval:
        sentences = [words("result", comparison=comparison, lr=lr, interval=span(finding, words))]
    else:
        sentences = [words("result_alone", comparison=comparison, lr=lr)]
    if finding.limited:
        sentences.append(words("capped"))
    sentences += [
        _meaning(result, finding, words),
        words("verbal", scale=result.scale.title, support=_support(result, finding, words)),
    ]
    if finding.has_interval and finding.low < 0 < finding.high:
        sentences.append(words("unsure"))
    return " ".join(filter(None, [*sentences, finding.caution(words)]))


def _meaning(result: Evaluation, finding: Finding, words: Sentences) -> str:
    strength, stated = ratio(abs(finding.log10_lr)), result.statement
    if strength == "1":
        return words("meaning_neither")
    lr, for_same = words.number(strength), finding.log10_lr > 0
    if not (stated.prosecution or stated.defence):
        return words("meaning_same" if for_same else "meaning_different", lr=lr)
    same = (stated.prosecution or words("same_source")).strip().removesuffix(".")
    different = (stated.defence or words("different_sources")).strip().removesuffix(".")
    supported, other = (same, different) if for_same else (different, same)
    return words("meaning_stated", lr=lr, supported=supported, other=other)


def _support(result: Evaluation, finding: Finding, words: Sentences) -> str:
    scale = result.scale
    band = int(scale.places(np.array([finding.log10_lr]))[0]) - len(scale.labels)
    if band == 0:
        return words("support_neither", verbal=finding.verbal)
    sentence = "support_same" if band > 0 else "support_different"
    return words(sentence, verbal=finding.verbal, label=scale.labels[abs(band) - 1])


def span(finding: Finding, words: Sentences, prior: float | None = None) -> str:
    """The interval; with a ``prior``, that of the odds."""
    if not finding.has_interval:
        return words("none")
    low = words.number(ratio((prior or 0) + finding.low, math.floor))
    high = words.number(ratio((prior or 0) + finding.high, math.ceil))
    if prior is not None:
        low, high = _odds(low), _odds(high)
    if not finding.open_ended:
        return words("between", low=low, high=high)
    if finding.log10_lr == 0:
        return words("open")
    return words("or_more", low=low) if finding.log10_lr > 0 else words("or_less", high=high)


def _odds(ratio_text: str) -> str:
    return ratio_text.replace("/", ":") if "/" in ratio_text else f"{ratio_text}:1"


def prior_odds(finding: Finding, words: Sentences) -> TextTable:
    towards_prior = math.floor if finding.log10_lr > 0 else math.ceil
    return TextTable(
        ["If the odds on the same source were", "the findings would make them", "95% interval"],
        [
            (
                _odds(words.number(ratio(prior))),
                _odds(words.number(ratio(prior + finding.log10_lr, towards_prior))),
                span(finding, words, prior),
            )
            for prior in PRIOR_LOG10_ODDS
        ],
        "The LR multiplies the odds. These prior odds are only examples; the court has its own.",
    )


def search(result: Evaluation, words: Sentences) -> str:
    """The chance of the highest LR among so many comparisons, if none is a true match."""
    best = finding_at(result, int(result.log10_lr.argmax()))
    if result.cases or best.chance_among_all is None or best.chance_among_all_upper is None:
        return ""
    chance, bound = words("chance_unseen"), words("chance_unbounded")
    if best.chance_among_all:
        chance = words(
            "chance_about", chance=words.number(percent(best.chance_among_all, math.ceil))
        )
    if best.chance_among_all_upper < 1:
        upper = percent(best.chance_among_all_upper, math.ceil)
        bound = words("chance_at_most", chance=words.number(upper))
    comparisons, lr = words.number(f"{result.compared:,}"), words.number(ratio(best.log10_lr))
    return words("search", comparisons=comparisons, lr=lr, chance=chance, bound=bound)


def cautions(result: Evaluation, most: int, words: Sentences) -> Bullets:
    """Plain exclusions abound in a search, so only the other cautions are listed."""
    unusual = result.lowered | result.non_detects.astype(bool)
    rows = np.flatnonzero(result.outlying.astype(bool).any(1) | (unusual & (result.log10_lr > 0)))
    items = [f"{name(each, words)}: {each.caution(words)}" for each in result.findings(rows[:most])]
    if len(rows) > most:
        items.append(f"And {len(rows) - most:,} more.")
    return Bullets("Cautions", items)


def listing(result: Evaluation, most: int, words: Sentences) -> TextTable:
    rows, caption = np.arange(len(result)), f"{counted(len(result), 'comparison')}."
    if len(result) > most:
        rows = np.argsort(-result.log10_lr, kind="stable")[:most]
        caption = f"The {most} highest LRs of {len(result):,}; the table of results has them all."
    # The user's first column is most often an id.
    own = list(result.ids)[:1] if result.cases or result.known is None else []
    names = ["No.", "Score"] if result.known is None else [words("known"), words("questioned")]
    cells = []
    for row, each in zip(rows, result.findings(rows), strict=True):
        pair = str(each.known), str(each.questioned)
        if result.known is None:
            pair = str(row + 1), words.number(f"{each.score:g}")
        lr = "no LR" if each.atypical else words.number(ratio(each.log10_lr))
        ids = [result.ids[column][row] or "" for column in own]
        cells.append((*ids, *pair, lr, span(each, words), _support(result, each, words)))
    header = [*own, *names, "LR", "95% interval", "Support"]
    return TextTable(header, cells, f"{caption} Verbal scale: {result.scale.name}.")
